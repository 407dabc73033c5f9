//! Chooses the items that hold the most risk within a total cost.
//!
//! Going by risk per cost is right except near the point where the room runs out, so only the items
//! around that point are solved exactly.

/// How many items on each side of that point are solved exactly.
const CORE: usize = 100;
/// The exact step keeps a table as wide as its room.
const MAX_CORE_ROOM: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) cost: usize,
    pub(super) risk: f64,
}

/// The places of the items, the most risk per cost first.
pub(super) fn densest_first(items: &[Item]) -> Vec<usize> {
    let density = |place: usize| items[place].risk / items[place].cost.max(1) as f64;
    let mut order: Vec<_> = (0..items.len()).collect();
    order.sort_by(|&a, &b| density(b).total_cmp(&density(a)));
    order
}

/// The places of the chosen items. Opening an item is as much work as `overhead` lines, so one that
/// holds less risk than that many lines of the best item left out is not chosen to fill a gap.
pub(super) fn choose(items: &[Item], room: usize, overhead: f64) -> Vec<usize> {
    let mut order = densest_first(items);
    order.retain(|&place| items[place].cost <= room);
    let mut left = room;
    if let Some(first_out) = order.iter().map(|&it| items[it]).find(|it| !take(&mut left, it.cost))
    {
        let least = overhead * first_out.risk / (first_out.cost as f64 + overhead);
        order.retain(|&place| items[place].risk >= least);
    }
    fill(items, order, room)
}

/// Takes the leading items of `order` as they come, and solves those around the first misfit.
fn fill(items: &[Item], order: Vec<usize>, mut room: usize) -> Vec<usize> {
    let cost = |place: &usize| items[*place].cost;
    let fitting = order.iter().take_while(|place| take(&mut room, cost(place))).count();
    if fitting == order.len() {
        return order;
    }
    let mut sure = fitting;
    while sure > fitting.saturating_sub(CORE) && room + cost(&order[sure - 1]) <= MAX_CORE_ROOM {
        sure -= 1;
        room += cost(&order[sure]);
    }
    let (core, rest) = order[sure..].split_at((fitting + CORE).min(order.len()) - sure);
    let mut chosen = solve(items, core, room.min(MAX_CORE_ROOM));
    room -= chosen.iter().map(cost).sum::<usize>();
    chosen.extend(rest.iter().filter(|place| take(&mut room, cost(place))));
    chosen.extend(&order[..sure]);
    chosen
}

/// Takes the cost out of the room, if it fits.
fn take(room: &mut usize, cost: usize) -> bool {
    room.checked_sub(cost).map(|left| *room = left).is_some()
}

/// The best choice among `core`, by dynamic programming.
fn solve(items: &[Item], core: &[usize], mut room: usize) -> Vec<usize> {
    let mut best = vec![0.0; room + 1];
    let mut improves = vec![vec![false; room + 1]; core.len()];
    for (&place, improves) in core.iter().zip(&mut improves) {
        let Item { cost, risk } = items[place];
        for size in (cost..=room).rev() {
            let with = best[size - cost] + risk;
            improves[size] = with > best[size];
            best[size] = with.max(best[size]);
        }
    }
    let last_first = core.iter().zip(&improves).rev();
    last_first
        .filter(|&(&place, improves)| improves[room] && take(&mut room, items[place].cost))
        .map(|(&place, _)| place)
        .collect()
}

#[test]
fn crumbs_do_not_fill_the_last_gap() {
    let items = [(90, 9.0), (90, 8.0), (1, 0.2), (5, 2.0)].map(|(cost, risk)| Item { cost, risk });
    let chosen = |room| std::collections::BTreeSet::from_iter(choose(&items, room, 20.0));
    assert_eq!([chosen(100), chosen(186)], [[0, 3].into(), [0, 1, 2, 3].into()]);
}

#[test]
fn the_choice_fits_and_holds_as_much_as_the_best() {
    let mut random = fastrand::Rng::with_seed(7);
    for (count, rounds) in [(9, 200), (600, 3)] {
        for _ in 0..rounds {
            let item = |_| Item { cost: random.usize(0..40), risk: random.f64() };
            let items: Vec<_> = (0..count).map(item).collect();
            let room = random.usize(0..count * 15);
            let risk = |places: &[usize]| places.iter().map(|&it| items[it].risk).sum::<f64>();
            let subset = |bits: usize| (0..count).filter(|it| bits >> it & 1 == 1).collect();
            let fits = |it: &Vec<usize>| it.iter().map(|&it| items[it].cost).sum::<usize>() <= room;
            let best = match count {
                9 => (0..512).map(subset).filter(fits).map(|it| risk(&it)).fold(0.0, f64::max),
                _ => risk(&solve(&items, &Vec::from_iter(0..count), room)),
            };
            let chosen = choose(&items, room, 0.0);
            assert!(fits(&chosen) && (risk(&chosen) - best).abs() < 1e-9, "{items:?} in {room}");
        }
    }
}
