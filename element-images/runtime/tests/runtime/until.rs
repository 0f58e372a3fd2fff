use crate::rig::{By, Rig};

#[test]
fn only_what_is_due_before_until_happens() {
    let run = |until| {
        let mut rig = Rig::chain_until(&[("minutes", By::All)], Some(until));
        rig.send("a", 59, 1).send("a", 60, 2).send("a", 119, 4).send("a", 120, 8).send("a", 500, 16).end().results()
    };
    assert_eq!(run(120), ["all@59=1", "all@119=6"]);
    assert_eq!(run(119), ["all@59=1"]);
    assert_eq!(run(150), run(120));
}

#[test]
fn a_stream_ends_only_once_no_earlier_event_has_come_for_a_while() {
    let mut rig = Rig::chain_until(&[("minutes", By::Member)], Some(120));
    assert_eq!(rig.send("fast", 70, 1).send("fast", 400, 2).wait(0..=5).results(), ["fast@119=1"]);
    assert!(rig.send("slow", 61, 4).wait(6..=8).results().is_empty());
    // Silence alone would need a minute to get there.
    assert_eq!(rig.wait(9..=12).results(), ["slow@119=4"]);

    rig.local.restart().unwrap();
    assert!(rig.send("other", 1, 8).end().results().is_empty());
}
