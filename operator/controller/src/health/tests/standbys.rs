//! Which stream is in use, and what that covers.

use super::*;

fn with_standby(spare: Declared) -> Rig {
    let mut rig = Rig::new();
    rig.stage().inputs.push(Input { step: "in:spare".into(), stream: Some(spare), ..Input::default() });
    rig.subject.standbys = vec![StandbyStatus {
        step: "in".into(),
        streams: vec!["pump".into(), "spare".into()],
        in_use: Vec::new(),
        readers: vec!["in".into(), "in:spare".into()],
        failovers: vec!["choice".into()],
    }];
    rig.run(4, |rig| rig.add(FROM_PRIMARY, 2.0));
    assert_eq!(rig.verdict.in_use["in"], ["pump"]);
    rig
}

const FROM_PRIMARY: &str = "step_events_out_total{port='primary',step='choice'}";

#[test]
fn a_standby_that_passes_nothing_on_covers_nothing_and_a_stutter_does_not_change_that() {
    let mut rig = with_standby(Declared::default());
    rig.run(22, Rig::hush);
    for _ in 0..5 {
        assert_eq!((rig.healthy().1, rig.subject.standbys[0].in_use.len()), (Reason::Silent, 0));
        rig.run(30, Rig::hush);
        rig.run(2, |rig| rig.add(FROM_PRIMARY, 1.0));
    }
    rig.run(16, |rig| rig.add(FROM_PRIMARY, 1.0));
    assert_eq!(rig.subject.standbys[0].in_use, ["pump"]);
}

#[test]
fn a_standby_covers_a_silence_until_it_is_silent_too() {
    let mut rig = with_standby(pump("spare"));
    assert_eq!(rig.run(10, Rig::hush), ["Silent"]);
    assert_eq!(rig.healthy().0, Some(true));

    rig.run(2, |rig| rig.add("step_events_out_total{port='standby',step='choice'}", 2.0));
    let message = "step `in` reads the standby `spare` in place of `pump`";
    assert_eq!(rig.healthy(), (Some(true), Reason::OnStandby, message.into()));
    rig.run(2, |rig| rig.set("input_silent_seconds{step='in:spare',task='0'}", 9.0));
    assert!(matches!(rig.healthy(), (Some(false), Reason::Silent, message) if message.contains("`spare`")));
}
