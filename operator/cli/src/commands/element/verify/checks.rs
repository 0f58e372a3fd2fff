//! Which checks an element gets, and in what order.

use anyhow::{Result, bail, ensure};
use penstock_model::invocation::NATIVE_FORMAT;
use penstock_runtime::Reason;

use super::{
    emitted::Flaw,
    endpoints,
    promises::{self, Results},
    trial::{Bench, Form, Trial},
    verdicts::{Skipped, Verdicts},
};
use crate::{
    guest::{self, Kafka},
    words::counted,
};

/// No format can read them. The last starts as a native record does.
const DAMAGED: [&[u8]; 3] = [b"\xff\xfe\xfd\xfc\"", b"{\"cut off\": [1, ", b"\x01\xff\xff"];

pub fn run(bench: &Bench, verdicts: &mut Verdicts) -> Result<()> {
    let (subject, mut trial) = (&bench.subject, Trial::new(bench, Form::Keyed)?);
    if !verdicts.note("ready", trial.start()) {
        return Ok(());
    }
    verdicts.note("description", while_running(&mut trial, endpoints::description));
    verdicts.note("invocation", while_running(&mut trial, endpoints::invocation));
    verdicts.note("metrics", while_running(&mut trial, endpoints::metrics));
    if subject.step.inputs.is_empty() {
        verdicts.note("fields", while_running(&mut trial, first_events));
        verdicts.note("stop", while_running(&mut trial, Trial::stop));
        return Ok(());
    }

    // As a rule, an element finds its inputs empty at first.
    trial.collect()?;
    trial.send(0..bench.samples.len())?;
    let mut is_whole = verdicts.note("position", trial.catch_up());
    let emits_native = trial.stage.outputs.iter().any(|output| output.grounding.format == NATIVE_FORMAT);
    if emits_native {
        is_whole &= verdicts.note("progress", while_running(&mut trial, Trial::reach_horizon));
    }
    trial.collect()?;
    verdicts.note("events", promises::accepts(&trial));
    verdicts.note("fields", promises::is_without(Flaw::Fields, &trial));
    verdicts.note("copies", promises::copies(&trial));
    is_whole &= trial.emitted.iter().all(|it| !it.flaws.contains_key(&Flaw::Fields));
    let undisturbed = is_whole.then(|| Results::of(&trial));
    verdicts.note("emits", given(&undisturbed).and_then(|_| promises::emits(&trial)));
    if emits_native {
        verdicts.note("order", promises::is_without(Flaw::Order, &trial));
        verdicts.note("partitions", partitions(&trial));
    }
    verdicts.note("bad-input", given(&undisturbed).and_then(|_| while_running(&mut trial, bad_input)));
    if subject.spec.contract_version.is_some_and(|version| version >= 2) {
        let reloads = verdicts.note("reload", while_running(&mut trial, endpoints::reload));
        verdicts
            .note("until", given(&reloads.then_some(())).and_then(|()| while_running(&mut trial, endpoints::until)));
    }
    let stops = verdicts.note("stop", while_running(&mut trial, Trial::stop));
    drop(trial);

    let restart = given(&stops.then_some(())).and(given(&undisturbed));
    verdicts.note("restart", restart.and_then(|undisturbed| interrupted(bench, undisturbed, Trial::stop)));
    verdicts.note("kill", given(&undisturbed).and_then(|undisturbed| killed(bench, undisturbed)));
    if subject.is_native() && guest::bare_format(&subject.spec).is_ok() {
        verdicts.note("bare-events", given(&undisturbed).and_then(|_| bare_events(bench)));
    }
    Ok(())
}

fn given<T>(outcome: &Option<T>) -> Result<&T> {
    Ok(outcome.as_ref().ok_or(Skipped("it builds on a check that did not pass"))?)
}

fn while_running<'a>(trial: &mut Trial<'a>, check: impl FnOnce(&mut Trial<'a>) -> Result<()>) -> Result<()> {
    match trial.pod.ended() {
        Some(_) if trial.has_told_its_end => bail!(Skipped("the element has ended")),
        Some(_) => trial.wait(|_| bail!("it has ended")),
        None => check(trial),
    }
}

fn first_events(trial: &mut Trial<'_>) -> Result<()> {
    trial.wait(|trial| {
        ensure!(trial.emitted.iter().any(|it| !it.events.is_empty() || !it.flaws.is_empty()), "it has emitted nothing");
        Ok(())
    })?;
    trial.collect()?;
    promises::is_without(Flaw::Fields, trial)
}

fn partitions(trial: &Trial<'_>) -> Result<()> {
    let is_keyed = trial.stage.tasks > 1 && trial.stage.outputs.iter().any(|output| !output.key.is_empty());
    ensure!(is_keyed, Skipped("it runs as one task, or emits no text or integer to partition by"));
    promises::is_without(Flaw::Partition, trial)
}

/// Each damaged record becomes a dead letter, and the element goes on.
fn bad_input(trial: &mut Trial<'_>) -> Result<()> {
    // A format without a syntax, such as CSV, can read nearly anything that is text.
    let is_strict = trial.stage.inputs.iter().all(|input| ["json", NATIVE_FORMAT].contains(&&*input.grounding.format));
    let damaged = if is_strict { &DAMAGED[..] } else { &DAMAGED[..1] };
    trial.dead_letters.clear();
    for input in 0..trial.stage.inputs.len() {
        damaged.iter().try_for_each(|record| trial.send_raw(input, record))?;
    }
    trial.catch_up()?;
    let sent = damaged.len() * trial.stage.inputs.len();
    trial.wait(|trial| {
        let letters = promises::dead_letters(trial)?.iter().filter(|it| it.reason == Reason::Undecodable).count();
        ensure!(letters >= sent, "{letters} of {sent} damaged records are dead letters with the reason `undecodable`");
        trial.pod.get("/readyz").map(drop)
    })
}

fn killed(bench: &Bench, undisturbed: &Results) -> Result<()> {
    let can_show = !bench.subject.is_native() || matches!(bench.kafka, Kafka::At(_));
    ensure!(can_show, Skipped("the built-in broker does not undo transactions; add --kafka HOST:PORT"));
    interrupted(bench, undisturbed, |trial| {
        trial.pod.kill();
        Ok(())
    })
}

/// Interrupts the element while it is at work on the second third of the samples. The last third shows what it
/// remembers.
fn interrupted<'a>(
    bench: &'a Bench,
    undisturbed: &Results,
    interrupt: impl FnOnce(&mut Trial<'a>) -> Result<()>,
) -> Result<()> {
    undisturbed.check_is_telling()?;
    let (mut trial, count) = (Trial::new(bench, Form::Usual)?, bench.samples.len());
    trial.start()?;
    trial.send(0..count / 3)?;
    trial.catch_up()?;
    trial.send_and_catch(count / 3..count / 3 * 2)?;
    interrupt(&mut trial)?;
    trial.start()?;
    trial.send(count / 3 * 2..count)?;
    trial.catch_up()?;
    trial.reach_horizon()?;
    trial.collect()?;

    promises::is_without(Flaw::Fields, &trial).or_else(|why| if why.is::<Skipped>() { Ok(()) } else { Err(why) })?;
    let results = Results::of(&trial);
    let surplus = results.beyond(undisturbed).filter(|_| bench.subject.is_native());
    match (undisturbed.beyond(&results), surplus) {
        (None, None) => Ok(()),
        (Some((count, one)), None) => bail!("it lost {}, such as {one}", counted(count as u64, "event")),
        (None, Some((count, one))) => bail!("it emitted {} too many, such as {one}", counted(count as u64, "event")),
        (Some((_, expected)), Some((_, found))) => bail!(
            "it lost its state, or depends on chance or the clock\n  undisturbed: {expected}\n  interrupted: {found}"
        ),
    }
}

/// A native element reads and writes users' topics too, unless it leaves those to a bridge.
fn bare_events(bench: &Bench) -> Result<()> {
    let mut trial = Trial::new(bench, Form::Bare)?;
    trial.start()?;
    trial.send(0..bench.samples.len())?;
    trial.catch_up()?;
    trial.collect()?;
    promises::accepts(&trial)?;
    promises::is_without(Flaw::Fields, &trial)
}
