use super::*;

/// Each concern is its route and its kind. `!` marks strong evidence.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) -> Vec<String> {
    let found = routes(&mut linker(&project(files), Catalogue::bundled()), &mut Memo::default());
    let concerns =
        || found.iter().flat_map(|route| route.concerns.iter().map(move |it| (route, it)));
    let line = |(route, it): (&Route, &Concern)| {
        format!("{} {}{}", route.route, <&str>::from(it.kind), if it.is_strong { "!" } else { "" })
    };
    assert_eq!(concerns().map(line).collect::<Vec<_>>(), expected);
    concerns().map(|it| it.1.message.clone()).collect()
}

#[test]
fn an_id_is_followed_into_services() {
    let web = r#"class Web { Bills bills;
        @GetMapping("/a/{id}") @Authenticated Object a(@PathVariable long id, Principal caller) { return bills.show(id, caller); }
        @PostMapping("/b/{id}") @Authenticated void b(@PathVariable long id, Principal caller) { bills.pay(id, caller); }
        @PostMapping("/c/{id}") @Authenticated void c(@PathVariable long id, Principal caller) { bills.copy(id, caller); }
    }"#;
    let bills = "class Bills { BillRepository store;
        Object show(long id, Principal who) { return store.findByIdAndHolder(id, who.getName()); }
        void pay(long id, Principal who) { var bill = store.findById(id); if (!bill.holder.equals(who.getName())) { throw new Missing(); } }
        void copy(long id, Principal who) { var bill = store.findById(id); log.info(who.getName(), id); mail.send(who, bill); }
    }";
    assert_eq!(
        check(&[("Bills.java", bills), ("Web.java", web)], &["/c/{id} owner!"]),
        [
            "looks up `bill` by the request's `id`; 2 of 2 other places tie that model to the caller, as at Bills.java:3"
        ]
    );
}

#[test]
fn a_policy_ties_only_the_row_that_it_is_given() {
    let pages = "<?php class Note {} class Printer {} class Notes {
        function a(Note $note) { $this->authorize('view', $note); }
        function b(Note $note, Printer $printer) {}
        function c(Request $request, Note $note) { $this->authorize('view', $note); Note::find($request->input('other_id')); }
        function d(Note $note) {}
        function e(Note $note) {}
    }";
    let routes = "<?php Route::middleware('auth')->group(function () {
        Route::get('a/{note}', [Notes::class, 'a']);
        Route::get('b/{note}', [Notes::class, 'b'])->can('view', 'note');
        Route::get('c/{note}', [Notes::class, 'c']);
        Route::get('d/{note}', [Notes::class, 'd'])->middleware('can:view,note');
        Route::get('e/{note}', [Notes::class, 'e'])->middleware('admin');
    });";
    check(&[("Notes.php", pages), ("web.php", routes)], &["/c/{note} owner!"]);
}

#[test]
#[cfg(feature = "javascript")]
fn a_row_of_a_tied_row_is_tied() {
    let code = "app.use(requireAuth);
        const shelf = ({ shelfId, holder }) => db.shelf.findFirst({ where: { id: shelfId, holder } });
        app.get('/a/:shelfId/:id', async (req) => { const own = await shelf({ shelfId: req.params.shelfId, holder: req.user.id }); db.book.findFirst({ id: req.params.id, shelf: own.id }); });
        app.get('/b/:shelfId/:id', async (req) => { await shelf({ shelfId: req.params.shelfId, holder: req.user.id }); db.book.findFirst({ id: req.params.id }); });";
    check(&[("app.js", code)], &["/b/:shelfId/:id owner!"]);
}

#[test]
#[cfg(feature = "javascript")]
fn a_route_is_compared_with_the_nearest_siblings_that_show_a_habit() {
    let guarded: String = (0..5).map(|it| format!("shop.get('/{it}', () => {{}});\n")).collect();
    let with = |route: &str, expected: &[&str]| {
        let code = format!("const shop = Router(), extra = Router(), door = Router(); {guarded} {route}
            door.post('/login', () => {{}}); app.use('/door', door); app.use('/shop', requireAuth, shop);");
        check(&[("app.js", &code)], expected);
    };
    with("extra.get('/list', () => db.user.findMany());", &["/list login!"]);
    with("extra.get('/terms', () => text);", &[]);
    with("door.post('/renew', () => {});", &[]);
}
