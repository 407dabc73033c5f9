//! Results of earlier analyses, each with what it read. One is used again only for a project that
//! gives the same answers, so that the memo changes how long an analysis takes, and nothing else.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::link::{Linker, View};
use crate::code::lang::KeyList;

/// The default keeps nothing.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Memo {
    /// By a digest of what was asked for. Each side of a change may have its own result.
    entries: HashMap<u64, Vec<Entry>>,
    #[serde(skip)]
    has_news: bool,
}

#[derive(Deserialize, Serialize)]
struct Entry {
    reads: KeyList,
    answers: u64,
    #[serde(with = "serde_bytes")]
    result: Vec<u8>,
    #[serde(skip)]
    is_used: bool,
}

/// A result, with the ids of the questions that it depends on.
pub(super) type Worked<T> = (T, Vec<u32>);

impl Memo {
    /// One result for each file. `job` says what is asked of one, and `work` is given those that
    /// have no result yet, a batch at a time. The memo is used only if the linker records reads.
    pub(super) fn results<T: Serialize + DeserializeOwned + Send>(
        &mut self,
        linker: &mut Linker,
        files: &[u32],
        job: impl Fn(View, u32) -> u64 + Sync,
        mut work: impl FnMut(View, &[u32]) -> Vec<Worked<T>>,
    ) -> Vec<T> {
        let view = linker.view();
        let recall = |&file: &u32| {
            let (answers, job) = (view.answers()?, job(view, file));
            let entries = self.entries.get(&job)?;
            let place = entries.iter().position(|it| answers.to(&it.reads) == it.answers)?;
            Some((job, place, postcard::from_bytes(&entries[place].result).ok()?))
        };
        let recalled: Vec<Option<(u64, usize, T)>> = files.par_iter().map(recall).collect();
        for (job, place, _) in recalled.iter().flatten() {
            self.entries.entry(*job).or_default()[*place].is_used = true;
        }

        let due = files.iter().zip(&recalled).filter(|it| it.1.is_none()).map(|it| *it.0);
        let mut worked = Vec::new();
        linker.in_batches(&Vec::from_iter(due), |view, files| {
            for (&file, (result, reads)) in files.iter().zip(work(view, files)) {
                if let Some(answers) = view.answers().filter(|_| view.is_whole())
                    && let Ok(result) = postcard::to_stdvec(&result)
                {
                    let reads = KeyList::from_iter(reads);
                    let entry = Entry { answers: answers.to(&reads), reads, result, is_used: true };
                    self.entries.entry(job(view, file)).or_default().push(entry);
                    self.has_news = true;
                }
                worked.push(result);
            }
        });
        let mut worked = worked.into_iter();
        recalled.into_iter().filter_map(|it| it.map(|it| it.2).or_else(|| worked.next())).collect()
    }

    /// Forgets what was not used since the last call. Says whether anything was ever added.
    pub(crate) fn prune(&mut self) -> bool {
        if self.entries.values().flatten().any(|it| it.is_used) {
            self.entries.retain(|_, entries| {
                entries.retain_mut(|it| std::mem::take(&mut it.is_used));
                !entries.is_empty()
            });
        }
        self.has_news
    }
}
