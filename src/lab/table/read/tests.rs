use super::*;

const CLEAN: &str =
    "file,version,loc,tcc,vulnerable\na/A.java,2.10,1200,0.25,1\nb/B.java,2.5,7,1.125,0\n";

fn read(text: &str, layout: &Layout) -> Result<Table> {
    combine(vec![file::parse(text, Path::new("demo"), layout)?], layout)
}

fn values(table: &Table) -> Vec<Vec<f64>> {
    table.rows.iter().map(|row| row.values.clone()).collect()
}

fn refusal(text: &str) -> String {
    read(text, &Layout::default()).err().unwrap().to_string()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        CLEAN,
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', "\t"),
        &CLEAN.replace(',', " | "),
        &CLEAN.replace('\n', ",,\n\n,,,,\n"),
        &CLEAN.replace('/', "\\").replace("1200", "\"1,200\""),
        "Vulnerable\nMetrics, by file;;\n\nFile;Version;LOC;TCC;Is Vulnerable\na/A.java;2.10;1.200;0,25;1,0\nb/B.java;2.5;7;1,125;0,0",
        ",path,release,loc,tcc,label\n0,a/A.java,2.10,1.2e3,.25,TRUE\n,path,release,loc,tcc,label\n1,b/B.java,2.5,7.0,1.125,No\n",
        "% by a tool\n@RELATION r\n@ATTRIBUTE file string\n@attribute version string\n@attribute 'loc' numeric\n\
         @attribute\ttcc\treal\n@attribute IsVulnerable{no,yes}\n@DATA\n'a/A.java', \"2.10\", 1200,0.25,yes\n%\nb/B.java,2.5,7,1.125,no",
    ] {
        let table = read(text, &Layout::default()).unwrap();
        assert_eq!(values(&table), [[1200.0, 0.25], [7.0, 1.125]], "{text}");
        let (first, second) = (&table.rows[0], &table.rows[1]);
        assert_eq!((first.class, second.class, first.size), (1, 0, Some(1200.0)), "{text}");
        assert_eq!((first.file_name(), first.version.as_deref()), (Some("A.java"), Some("2.10")));
    }
}

#[test]
fn a_bad_cell_is_named_by_line_and_column() {
    let spaced = format!("{CLEAN}c/C.java,3,5,0.5,0\n").replace('\n', "\r\n\r\n");
    for (from, to, message) in [
        (",7,", ",seven,", "line 5, column 'loc': 'seven' is not a number between -1e15 and 1e15"),
        ("1.125,0", "1.125,maybe", "line 5, column 'vulnerable': 'maybe' is not a label"),
        ("1.125,0", "1.125,", "line 5, column 'vulnerable': '' is not a label"),
        ("1.125", "\"1,5\"", "line 5, column 'tcc': '1,5' has another decimal mark than the rest"),
        ("1.125", "1,125", "line 5 has 6 cells, and the header has 5"),
        ("b/B.java", "", "line 5, column 'file': the cell is empty"),
        ("b/B.java", "\"b/B.java", "line 5 has 1 cells, and the header has 5"),
        ("tcc", "LOC", "two columns are named 'LOC'"),
    ] {
        assert_eq!(refusal(&spaced.replace(from, to)), message);
    }
}

#[test]
fn an_ambiguous_number_needs_the_option() {
    let text = "loc;vulnerable\n1.234;1\n5;0\n";
    assert_eq!(refusal(text), "line 2, column 'loc': '1.234' could be thousands or a fraction");
    let layout = Layout { decimal: Some(Decimal::Comma), ..Layout::default() };
    assert_eq!(values(&read(text, &layout).unwrap()), [[1234.0], [5.0]]);
}

#[test]
fn whatever_is_left_out_or_filled_in_is_noted() {
    let table = read("owner,loc,wmc,vulnerable\nann,1,?,1\nbo,,,1\ncy,3,4,0\n", &Layout::default())
        .unwrap();
    assert_eq!(
        table.notes,
        [
            "not used, since they hold no numbers: owner",
            "rows left out, since they hold no numbers: 1 (line 3)",
            "empty cells, filled with the median of the training rows: 1",
        ]
    );
}

#[test]
fn other_labels_are_never_features_and_letter_case_makes_no_class() {
    let text = "loc,cvss,severity,vulnerable\n1,9,High,1\n2,0,0,0\n3,8,HIGH,1\n4,5,,1\n5,0,,0\n";
    let table = read(text, &Layout { target: Target::Severity, ..Layout::default() }).unwrap();
    assert_eq!(table.features, ["loc"]);
    assert_eq!(table.classes, ["neutral", "High", "unknown"]);
    assert_eq!(table.rows.iter().map(|row| row.class).collect::<Vec<_>>(), [1, 0, 1, 2, 0]);
}

#[test]
fn rows_are_thinned_only_on_request() {
    let text = "file,version,loc,vulnerable\nA,10,5,0\nA,9,5,1\nB,9,6,0\nB,9,8,0\n";
    for (keep, expected) in [
        (Keep::All, vec![(5.0, 0), (5.0, 1), (6.0, 0), (8.0, 0)]),
        (Keep::Distinct, vec![(5.0, 1), (6.0, 0), (8.0, 0)]),
        (Keep::PerFile, vec![(5.0, 0), (5.0, 1), (8.0, 0)]),
    ] {
        let table = read(text, &Layout { keep, ..Layout::default() }).unwrap();
        assert_eq!(
            table.rows.iter().map(|row| (row.values[0], row.class)).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn a_thousand_features_are_the_most() {
    let wide = |count: usize| {
        let names: String = (0..count).map(|at| format!("c{at},")).collect();
        format!("{names}label\n{0}1\n{0}0\n", "1,".repeat(count))
    };
    assert_eq!(read(&wide(1000), &Layout::default()).unwrap().features.len(), 1000);
    assert_eq!(refusal(&wide(1001)), "there are more than 1000 columns of numbers");
}
