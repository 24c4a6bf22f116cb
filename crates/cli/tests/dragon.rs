//! `curvefold dragon`.

mod common;

use common::{assert_mentions, curvefold, output, refusal};

fn dragon(arguments: &str) -> String {
    output(&mut curvefold(&format!("dragon --generation {arguments}")))
}

#[test]
fn each_question_prints_its_answer_alone() {
    assert_eq!(dragon("2"), "steps  4\nstart  0,0\nend    0,-2\nbox    0:1,-2:0\n");
    assert_eq!(dragon("4 --step 7"), "-2,-1\n");
    assert_eq!(dragon("4 --point -2,-1"), "7\n11\n");
    assert_eq!(dragon("4 --point=9,9"), "");
    assert_eq!(dragon("4 --edge -2,-2:-2,-1"), "7\n");
    assert_eq!(dragon("4 --edge 0,0:0,1"), "");
    assert_eq!(dragon("0 --start -5,2 --direction 3 --step 1"), "-5,3\n");
    assert_eq!(dragon("2 --step 3 --heading"), "vertex   0,-1\nheading  1\nturn     right\n");
    assert_eq!(dragon("2 --step 4 --heading"), "vertex   0,-2\nheading  none\nturn     none\n");
}

#[test]
fn the_last_generation_goes_there_and_back() {
    let step = "4000000000000000001";
    let vertex = dragon(&format!("62 --step {step}"));
    assert!(dragon(&format!("62 --point {vertex}")).lines().any(|line| line == step));
}

#[test]
fn wrong_usage_names_its_cause() {
    for (arguments, cause) in [
        ("63", "0 to 62"),
        ("-1", "invalid value '-1' for '--generation"),
        ("3 --step -1", "invalid value '-1' for '--step"),
        ("3 --step 9", "0 to 8"),
        ("3 --direction 4", "0 to 3"),
        ("3 --point 1", "X,Y"),
        ("3 --edge 0,0:1,1", "one apart"),
        ("3 --step 1 --point 0,0", "cannot be used with"),
        ("3 --heading --point 0,0", "cannot be used with"),
        ("3 --heading", "--step"),
    ] {
        let mut command = curvefold(&format!("dragon --generation {arguments}"));
        assert_mentions(&refusal(&mut command, 2), &[cause]);
    }
}
