//! An order that was stored gives the same keys, now and in every later release.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use curvefold_order::{Axes, Order, OrderSpec, Sample};

const VERSION_1: &str = r#"{"version":1,"columns":[{"path":["whole"],"is_geometry":false},{"path":["float"],"is_geometry":false},
{"path":["text"],"is_geometry":false}],
"curve":"hilbert","scales":[
{"integer":{"values":[0,1,2],"places":[0.0,0.3333333333333333,0.6666666666666666]}},
{"float":{"values":[0.0,0.8414709848078965,0.9092974268256817],
"places":[0.0,0.3333333333333333,0.6666666666666666]}},
{"bytes":{"values":[[48],[49],[50]],"places":[0.0,0.3333333333333333,0.6666666666666666]}}]}"#;

fn fitted(batch: &RecordBatch, by: &[&str]) -> Order {
    let spec =
        OrderSpec { by: by.iter().map(|&name| name.into()).collect(), ..OrderSpec::default() };
    let axes = Axes::find(batch.schema_ref(), &spec.by).unwrap();
    Order::fit(
        &spec,
        &Sample::of_batches(axes, batch.schema_ref(), std::slice::from_ref(batch)).unwrap(),
    )
    .unwrap()
}

fn rows(count: i64) -> RecordBatch {
    let numbers = || (0..count).map(|row| row * 7919 % count);
    let columns: [(_, ArrayRef); _] = [
        ("whole", Arc::new(Int64Array::from_iter_values(numbers()))),
        ("float", Arc::new(Float64Array::from_iter_values(numbers().map(|n| (n as f64).sin())))),
        ("text", Arc::new(StringArray::from_iter_values(numbers().map(|n| n.to_string())))),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

#[test]
fn an_order_gives_unseen_rows_the_same_keys_after_it_is_stored() {
    let batch = rows(5000);
    for by in [&["float", "text", "whole"][..], &["text"]] {
        let order = fitted(&batch.slice(0, 2000), by);
        let copy = Order::from_json(&order.to_json()).unwrap();
        assert_eq!(copy.keys(&batch).unwrap().words, order.keys(&batch).unwrap().words);
    }
}

#[test]
fn version_1_keeps_its_keys() {
    let keys =
        [0, 7608366913338041750, 7608758241189009451, 5856109229749064005, 732013653718633000];
    assert_eq!(Order::from_json(VERSION_1).unwrap().keys(&rows(5)).unwrap().words[..], keys);
}

#[test]
fn a_later_or_damaged_order_is_refused() {
    let refusal = |from, to| {
        Order::from_json(&VERSION_1.replacen(from, to, 1)).unwrap_err().spelt(|_| String::new())
    };
    assert!(refusal(r#""version":1"#, r#""version":3"#).contains("upgrade curvefold"));
    assert!(refusal("false", "true").contains("damaged"));
    assert!(refusal("{", "").contains("cannot be read"));
}

const TREE: &str = r#"{"version":2,"columns":[{"path":["whole"],"is_geometry":false},
{"path":["text"],"is_geometry":false},{"path":["float"],"is_geometry":false}],"curve":"hilbert",
"scales":[{"integer":{"values":[0,4],"places":[0.0,1.0]}}],
"tree":[{"axis":1,"at":{"bytes":[50]}},null,{"axis":2,"at":{"float":0.5}},null,null]}"#;

/// The rows' numbers are 0, 4, 3, 2 and 1, and their sines 0, -0.8, 0.1, 0.9 and 0.8.
#[test]
fn a_stored_tree_gives_the_path_and_then_the_place_in_the_leaf() {
    let quarter = |quarters: u64| (quarters << 29).min((1 << 31) - 1) << 32;
    let (second, third) = (0b10 << 61, 0b11 << 61);
    let keys = [
        0,
        second | quarter(4) >> 2,
        second | quarter(3) >> 2,
        third | quarter(2) >> 2,
        quarter(1) >> 1,
    ];
    assert_eq!(Order::from_json(TREE).unwrap().keys(&rows(5)).unwrap().words[..], keys);
}

#[test]
fn nodes_that_are_no_tree_are_refused() {
    for (from, to) in
        [("null,null]", "null]"), ("null]", "null,null]"), (r#""axis":2"#, r#""axis":3"#)]
    {
        let refusal = Order::from_json(&TREE.replacen(from, to, 1)).unwrap_err();
        assert!(refusal.spelt(|_| String::new()).contains("damaged"), "{to}");
    }
}
