//! Keeps paths, names and source lines plain text in each place where they are shown.

/// For a terminal or a CI log: no control characters, no reordering marks, no runner commands.
pub(crate) fn terminal(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    // GitHub's runner obeys `##[` anywhere in a line, and `::` at its start.
    let safe = safe.replace("##[", "##\\[");
    if safe.trim_start().starts_with("::") { safe.replacen("::", "\\::", 1) } else { safe }
}

/// For Markdown, inside a table cell too.
pub(crate) fn markdown(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in terminal(text).chars() {
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '@' | '!' => {
                safe.extend(['\\', character]);
            }
            _ => safe.push(character),
        }
    }
    safe.replace("://", "\\://").replace("www.", "www\\.")
}

/// For a CSV cell, which a spreadsheet would run if it began like a formula.
pub(crate) fn csv_cell(text: &str) -> String {
    let safe = terminal(text);
    if safe.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{safe}") } else { safe }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_text_holds_no_commands() {
        assert_eq!(terminal("a\x1b[2J\nb"), "a\\u{1b}[2J\\nb");
        assert_eq!(terminal("x ##[error]y"), "x ##\\[error]y");
        assert_eq!(terminal("::stop-commands::x"), "\\::stop-commands::x");
        assert_eq!(terminal("Cart::total é"), "Cart::total é");
    }

    #[test]
    fn markdown_text_holds_no_markup() {
        assert_eq!(markdown("<b>[x](http://y)|"), "&lt;b&gt;\\[x\\](http\\://y)\\|");
    }

    #[test]
    fn csv_cells_hold_no_formulas() {
        assert_eq!(csv_cell("=1+1.php"), "'=1+1.php");
        assert_eq!(csv_cell("a=1.php"), "a=1.php");
    }
}
