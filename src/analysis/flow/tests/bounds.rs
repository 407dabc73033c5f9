//! Code whose shape could make the analysis cost its square, or never end.

use super::*;

fn php(code: &str) -> Flows {
    flows_with(Catalogue::bundled(), &[("a.php", &format!("<?php {code}"))])
}

fn repeated(times: usize, line: impl Fn(usize) -> String) -> String {
    (0..times).map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn recursion_settles() {
    let flows = php("function a($x, $n) { return $n ? b(\"a$x\", $n - 1) : $x; }
        function b($x, $n) { return a([$x], $n)[0]; } system(a($_GET['a'], 3));");
    assert_eq!((flows.all.len(), flows.unfollowed.len()), (1, 0));
}

#[test]
fn a_long_chain_is_followed_to_its_end() {
    let chain = repeated(1000, |n| format!("function f{n}($x) {{ f{}($x); }}", n + 1));
    let flows = php(&format!("{chain} function f1000($x) {{ system($x); }} f0($_GET['a']);"));
    assert!(
        matches!(&flows.all[..], [it] if it.is_sure && it.sink().name == "system" && it.steps.len() < 30)
    );
}

#[test]
fn many_callers_and_many_namesakes() {
    let callers = repeated(10_000, |n| format!("function c{n}() {{ run($_GET['a']); }}"));
    assert_eq!(php(&format!("function run($x) {{ system($x); }} {callers}")).all.len(), 10_000);
    let classes = repeated(20_000, |n| {
        format!("class C{n} {{ function go($x) {{ $this->next->go($_GET['a']); }} }}")
    });
    assert!(php(&classes).all.is_empty());
}

#[test]
fn a_bound_that_is_hit_is_reported() {
    let bounds = |code: &str| php(code).unfollowed.iter().map(|it| it.bound).collect::<Vec<_>>();
    assert_eq!(
        bounds(&format!("system({}$_GET['a']{});", "f(".repeat(500), ")".repeat(500))),
        [Bound::Depth]
    );
    assert_eq!(bounds(&repeated(3000, |_| "echo $_GET['a'];".into())), [Bound::Flows]);
    let loops = repeated(30, |n| format!("while ($a) {{ $v{n} .= $_GET['{n}']; $w{n} = $v{n};"));
    assert!(
        php(&format!("{loops} system($w0); {}", "}".repeat(30))).all.iter().any(|it| it.is_sure)
    );
}

#[test]
fn declarations_may_refer_to_each_other_in_a_circle() {
    let java = "class A extends A.B { void f(HttpServletRequest r) { g(r.getParameter(x)); } }";
    let php =
        r"<?php class A extends \A\B { function f() { $this->g($_GET['a']); } } $a = $b; $b = $a;";
    assert!(flows_with(Catalogue::bundled(), &[("A.java", java), ("a.php", php)]).all.is_empty());
}

#[test]
fn a_form_may_have_many_fields() {
    let fields = |count| repeated(count, |n| format!("$form['f{n}'] = $_POST['f{n}'];"));
    let flows = php(&format!("{} system($form['f199']);", fields(200)));
    assert_eq!((flows.all.len(), flows.unfollowed.len()), (1, 0));
    let flows = php(&format!("{} system($form['f299']);", fields(300)));
    assert_eq!(flows.unfollowed[0].bound, Bound::Inputs);
}

#[test]
fn a_loop_that_does_not_settle_is_reported() {
    let chain = |count| {
        let steps = repeated(count, |n| format!("$v{n} = $v{};", n + 1));
        php(&format!("while (more()) {{ {steps} $v{count} = $_GET['a']; }} system($v0);"))
    };
    assert_eq!((chain(8).all.len(), chain(8).unfollowed.len()), (1, 0));
    assert_eq!(chain(20).unfollowed[0].bound, Bound::Rounds);
}

#[test]
fn a_parameter_that_reaches_too_many_calls_is_reported() {
    let run = |count| {
        let calls = repeated(count, |_| "system($x);".into());
        php(&format!("function run($x) {{ {calls} }} run($_GET['a']);"))
    };
    assert_eq!((run(1024).all.len(), run(1024).unfollowed.len()), (1024, 0));
    assert_eq!((run(1025).all.len(), run(1025).unfollowed[0].bound), (1024, Bound::Sinks));
}

#[test]
fn a_function_that_takes_too_many_steps_is_reported() {
    // Each loop runs twice, since it gains input, and so do all the loops inside it.
    let nested = |depth| {
        let loops =
            repeated(depth, |n| format!("$v{n} = ''; while (more()) {{ $v{n} = $_GET['a'];"));
        php(&format!("{loops} {}", "}".repeat(depth))).unfollowed
    };
    assert!(nested(5).is_empty());
    assert_eq!(nested(30)[0].bound, Bound::Steps);
}
