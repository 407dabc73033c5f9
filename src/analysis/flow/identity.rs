//! Gives flows and the concerns of routes their ids, and finds what puts each away.

use clap::ValueEnum;
use foldhash::{HashMap, HashSet};

use super::routes::Concern;
use super::{Flow, Flows, Kind, Place, Route};
use crate::analysis::settle::{Anchors, Dismissal, Dismissals, Files, Id, Ids, Sort};

impl Flow {
    /// Where the input is read, handed over and used. The code there is the flow's own.
    pub(crate) fn ends(&self) -> [(&Place, u32); 3] {
        let (source, sink) = (self.source(), self.sink());
        [(&source.place, source.offset), (&self.via, self.via_offset), (&sink.place, sink.offset)]
    }

    /// A possible flow that becomes sure is another.
    pub(crate) fn identify(&self, files: &Files, ids: &mut Ids) -> Id {
        let anchors =
            self.ends().map(|(place, offset)| files.anchor(&place.path, place.line, Some(offset)));
        ids.next(Sort::Flow, &[self.kind.name(), if self.is_sure { "sure" } else { "" }], &anchors)
    }

    /// Where a comment can speak for it.
    pub(crate) fn commented_places(&self) -> [&Place; 2] {
        [&self.via, &self.sink().place]
    }

    pub(crate) fn is_kind(&self, word: &str) -> bool {
        word == "flow" || Kind::from_str(word, true) == Ok(self.kind)
    }
}

impl Flows {
    pub(crate) fn identified(
        mut self,
        anchors_of: impl Fn(&str) -> Option<Anchors> + Sync,
    ) -> Flows {
        let paths =
            self.all.iter().chain(&self.weak).flat_map(Flow::ends).map(|(place, _)| &*place.path);
        let (files, mut ids) = (Files::read(paths, anchors_of), Ids::default());
        for flow in self.all.iter_mut().chain(&mut self.weak) {
            let (dismissed, idle) =
                dismissal_at(&files, flow.commented_places().into_iter(), |it| flow.is_kind(it));
            (flow.id, flow.dismissed) = (flow.identify(&files, &mut ids), dismissed);
            self.idle_comments.extend(idle);
        }
        self.idle_comments.sort();
        self.idle_comments.dedup();
        self
    }

    /// Moves those that a comment or a record dismisses out of `all`, and chooses the flow that stands
    /// for each sink.
    pub(crate) fn put_away(&mut self, recorded: &Dismissals) {
        for flow in self.all.iter_mut().chain(&mut self.weak) {
            flow.dismissed = flow.dismissed.take().or_else(|| recorded.get(&flow.id).cloned());
        }
        let sink = |it: &Flow| (it.kind, it.sink().place.clone(), it.dismissed.is_some());
        let mut groups: HashMap<_, Vec<&mut Flow>> = HashMap::default();
        self.all
            .iter_mut()
            .chain(&mut self.weak)
            .for_each(|it| groups.entry(sink(it)).or_default().push(it));
        for mut group in groups.into_values() {
            group.sort_by_key(|it| (it.is_weak, it.certainty(), it.steps.len()));
            let sources: HashSet<_> = group
                .iter()
                .filter(|it| it.is_weak == group[0].is_weak)
                .map(|it| (&it.source().place, it.input()))
                .collect();
            let others = sources.len() as u32 - 1;
            for (place, flow) in group.into_iter().enumerate() {
                flow.other_sources = (place == 0).then_some(others);
            }
        }
        let is_dismissed = |it: &mut Flow| it.dismissed.is_some();
        self.dismissed = self
            .all
            .extract_if(.., is_dismissed)
            .chain(self.weak.extract_if(.., is_dismissed))
            .collect();
    }
}

impl Route {
    /// Where it is declared, and where its handler starts.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.place].into_iter().chain(&self.handler_place)
    }

    /// `files` has those of its places.
    pub(crate) fn identify(&self, concern: &Concern, files: &Files, ids: &mut Ids) -> Id {
        let handler = self.handler_place.as_ref().map(|it| files.anchor(&it.path, it.line, None));
        ids.next(Sort::Route, &[&self.method, &self.route, &concern.subject], handler.as_slice())
    }

    pub(crate) fn put_away(&mut self, recorded: &Dismissals) {
        for Concern { id, dismissed, .. } in &mut self.concerns {
            *dismissed = dismissed.take().or_else(|| recorded.get(id).cloned());
        }
    }
}

impl Concern {
    pub(crate) fn is_kind(&self, word: &str) -> bool {
        word == "unguarded" || word == <&str>::from(self.kind)
    }
}

pub(crate) fn with_concerns(
    mut routes: Vec<Route>,
    anchors_of: impl Fn(&str) -> Option<Anchors> + Sync,
) -> Vec<Route> {
    let places = routes
        .iter()
        .flat_map(|route| route.concerns.iter().flat_map(|it| route.places().chain([&it.place])));
    let (files, mut ids) = (Files::read(places.map(|it| &*it.path), anchors_of), Ids::default());
    for route in &mut routes {
        let settled = |it: Concern| {
            let (dismissed, _) =
                dismissal_at(&files, route.places().chain([&it.place]), |word| it.is_kind(word));
            Concern { id: route.identify(&it, &files, &mut ids), dismissed, ..it }
        };
        route.concerns = route.concerns.clone().into_iter().map(settled).collect();
    }
    routes
}

/// By a comment at one of the places. Otherwise also gives a comment there that does not count.
fn dismissal_at<'p>(
    files: &Files,
    places: impl Iterator<Item = &'p Place>,
    is_kind: impl Fn(&str) -> bool,
) -> (Option<Dismissal>, Option<Place>) {
    let mut idle = None;
    for Place { path, line } in places {
        for comment in files.comments(path, *line) {
            match Dismissal::by_comment(comment, &is_kind) {
                None => idle = Some(Place { path: path.clone(), line: comment.lines.start }),
                found => return (found, None),
            }
        }
    }
    (None, idle)
}
