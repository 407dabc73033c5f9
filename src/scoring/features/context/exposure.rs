//! The lines of a file that flows and routes pass through.

use crate::analysis::flow::{Certainty, Flow, Kind, Place, Route, Step};
use crate::analysis::project::File;
use crate::code::lang::{Bytes, Span};

/// What only all of a project's files together show.
#[derive(Clone, Copy, Default)]
pub(crate) struct Linked<'l> {
    pub(crate) flows: &'l [Flow],
    pub(crate) routes: &'l [Route],
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum Mark {
    /// These three mark a step of a flow.
    SureFlow,
    PossibleFlow,
    StoredFlow,
    Source,
    Sink,
    /// Input is handed over on its way from one file to another.
    Crossing,
    /// It is handed over to, or used by, a dangerous call of this kind.
    Kind(Kind),
    /// A handler starts.
    Route,
    Unguarded,
    /// It lacks the guard that its siblings have.
    MissingGuard,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Exposure {
    /// Each with its line, sorted.
    marks: Vec<(Mark, u32)>,
    /// The line and the offset of each step of a sure flow, sorted.
    sure_steps: Vec<(u32, u32)>,
}

impl Exposure {
    /// The files are sorted by path.
    pub(crate) fn of_files<T>(files: &[File<T>], linked: Linked) -> Vec<Exposure> {
        let file_at = |place: &Place| files.binary_search_by(|it| it.path.cmp(&place.path)).ok();
        let is_product = |place: &Place| file_at(place).is_some_and(|file| files[file].is_product);
        let mut all = vec![Exposure::default(); files.len()];
        // A test that was asked for must not change the product's scores.
        let marked = |place: &Place, is_of_product: bool| {
            file_at(place).filter(|&file| is_of_product || !files[file].is_product)
        };
        for flow in linked.flows.iter().filter(|it| it.kind.is_injection() || it.is_sure) {
            // A template is linked, but is none of the files.
            let is_of_product = flow
                .steps
                .iter()
                .all(|step| file_at(&step.place).is_none() || is_product(&step.place));
            for (mark, place) in marks_of(flow) {
                marked(place, is_of_product)
                    .into_iter()
                    .for_each(|file| all[file].marks.push((mark, place.line)));
            }
            for Step { place, offset, .. } in flow.steps.iter().filter(|_| flow.is_sure) {
                marked(place, is_of_product)
                    .into_iter()
                    .for_each(|file| all[file].sure_steps.push((place.line, *offset)));
            }
        }
        for route in linked.routes {
            let marks = [
                (Mark::Route, true),
                (Mark::Unguarded, route.guards.is_empty()),
                (Mark::MissingGuard, route.open_concerns().next().is_some()),
            ];
            let handler = route.handler_place.as_ref().unwrap_or(&route.place);
            if let Some(file) = marked(handler, is_product(&route.place)) {
                all[file]
                    .marks
                    .extend(marks.into_iter().filter(|it| it.1).map(|it| (it.0, handler.line)));
            }
        }
        for Exposure { marks, sure_steps } in &mut all {
            sure_steps.sort_unstable();
            sure_steps.dedup();
            marks.sort_unstable();
            marks.dedup();
        }
        all
    }

    fn within(&self, mark: Mark, span: Span) -> &[(Mark, u32)] {
        let rest = &self.marks[self.marks.partition_point(|&it| it < (mark, span.start))..];
        &rest[..rest.partition_point(|&it| it <= (mark, span.end))]
    }

    pub(crate) fn lines(&self, mark: Mark, span: Span) -> impl ExactSizeIterator<Item = u32> {
        self.within(mark, span).iter().map(|&(_, line)| line)
    }

    /// Whether the code that stands here takes a step of a sure flow.
    pub(crate) fn has_sure_step(&self, span: Span, bytes: Bytes) -> bool {
        let later = &self.sure_steps
            [self.sure_steps.partition_point(|&it| it < (span.start, bytes.start))..];
        later
            .iter()
            .take_while(|it| it.0 <= span.end)
            .find(|it| it.1 >= bytes.start)
            .is_some_and(|it| it.1 < bytes.end)
    }

    /// The lines that have the mark.
    pub(crate) fn count(&self, mark: Mark) -> u32 {
        self.within(mark, Span::ALL).len() as u32
    }
}

fn marks_of(flow: &Flow) -> impl Iterator<Item = (Mark, &Place)> {
    let step = match flow.certainty() {
        Certainty::Sure => Mark::SureFlow,
        Certainty::Possible => Mark::PossibleFlow,
        Certainty::Stored => Mark::StoredFlow,
    };
    let (source, sink, kind) = (&flow.source().place, &flow.sink().place, Mark::Kind(flow.kind));
    let ends = [(Mark::Source, source), (Mark::Sink, sink), (kind, sink), (kind, &flow.via)];
    let crossing = (source.path != sink.path).then_some((Mark::Crossing, &flow.via));
    let of_request = ends.into_iter().chain(crossing).filter(|_| !flow.is_stored);
    flow.steps.iter().map(move |it| (step, &it.place)).chain(of_request)
}
