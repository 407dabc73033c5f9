//! EJS, whose tags hold JavaScript.

use super::{Code, INCLUDE, pattern};

pub(super) fn read(code: &mut Code) {
    code.each_tag(pattern!(r"(?s)<%([-=#%_]?)(.*?)(?:[-_]?%>|\z)"), |code, _, parts| {
        let script = parts[2].replace("locals.", "").replace("include(", &format!("{INCLUDE}("));
        let value = script.trim_end_matches([' ', '\n', ';']);
        match &parts[1] {
            "#" | "%" => {}
            "-" => code.show_raw(value),
            "=" => code.show_escaped(value),
            // A statement may go on in the next tag, as `if (a) {` and `else` do.
            _ if value.ends_with(['{', '}', ':']) => code.write(&script),
            _ => code.write(&format!("{script};")),
        }
    });
}
