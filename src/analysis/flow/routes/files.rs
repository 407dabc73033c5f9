//! The files that a framework serves, or runs before each request, because of where they lie.

use crate::analysis::flow::catalogue::Api;
use crate::analysis::flow::catalogue::entry::Names;
use crate::code::lang::{Language, without_extension};
use crate::code::source::settings_format;
use crate::support::path::{folder_of, name_of};

pub(crate) fn is_known_by_path(api: &Api, language: &Language, path: &str) -> bool {
    settings_format(path).is_some()
        || is_filter_file(api, path)
        || api.routes.iter().any(|it| route_of_file(api, language, path, &it.files).is_some())
}

pub(super) fn is_filter_file(api: &Api, path: &str) -> bool {
    let folder = name_of(folder_of(path));
    api.is_filter(|it| &it.files, name_of(without_extension(path)))
        && (path.matches('/').count() <= 2 || api.is_filter(|it| &it.roots, folder))
}

pub(super) fn route_of_file(
    api: &Api,
    language: &Language,
    path: &str,
    files: &Names,
) -> Option<String> {
    let stem = without_extension(path);
    let served = files.iter().find_map(|file| match file.ends_with('/') {
        true => stem.contains(file).then(|| {
            if language.folder_module == Some(name_of(stem)) { folder_of(stem) } else { stem }
        }),
        false => (name_of(stem) == file).then(|| folder_of(path)),
    })?;
    let parts: Vec<_> = served.split('/').collect();
    let is_root = |part: &&str| api.is_idiom(|it| &it.roots, part);
    // A folder of the project may itself be called as a root is.
    let first = parts.iter().position(is_root)?;
    let is_inner = |&it: &usize| {
        is_root(&parts[it])
            && !is_root(&parts[it - 1])
            && api.is_filter(|it| &it.roots, parts[it - 1])
    };
    let root = (first + 1..parts.len()).find(is_inner).unwrap_or(first);
    let is_hidden = |part: &str| api.idioms(|it| &it.hidden_folders).any(|it| part.starts_with(it));
    let shown: Vec<_> = parts[root + 1..].iter().copied().filter(|part| !is_hidden(part)).collect();
    Some(format!("/{}", shown.join("/")))
}
