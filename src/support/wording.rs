//! Small pieces of English that many messages share.

/// "1 file", "2 fixes", "12,345 lines".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with(['s', 'x']) => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(count))
}

/// "12,345".
pub(crate) fn grouped(number: usize) -> String {
    indicatif::HumanCount(number as u64).to_string()
}

/// "12.5%", from a share between 0 and 1.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// A flag's value, as the user types it.
pub(crate) fn value_name(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

#[test]
fn counts_agree_with_their_nouns() {
    assert_eq!(
        [counted(1, "fix"), counted(2, "class"), counted(1200, "line")],
        ["1 fix", "2 classes", "1,200 lines"]
    );
}
