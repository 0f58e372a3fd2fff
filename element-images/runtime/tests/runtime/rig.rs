use penstock_runtime::{
    Catalog,
    local::{Local, Options},
};
use penstock_sdk::{Event, Failure, Group, Output, Setup, SetupError, Slot, Stateful, Time, Value};
use serde_json::{Value as Json, json};

pub const SECOND: Time = 1_000_000_000;

/// Emits each event with the number of its group's events in the last 100 s.
pub struct Recent;

impl Stateful for Recent {
    type State = ();
    type Item = Time;

    fn new(_: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self)
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        while group.queue.pop_front_if(|time| *time <= event.time - 100 * SECOND).is_some() {}
        group.queue.push_back(event.time);
        group.forget_after(event.time + 100 * SECOND);
        out.emit(0, event.values, &[Value::Integer(group.queue.len() as i64)])
    }
}

/// Emits the sum of `n` for each minute, as the `n` of an event with that minute's last second.
pub struct Minutes(Slot);

impl Stateful for Minutes {
    type State = i64;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        setup.slot(0, "n").map(Self)
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, _: &mut Output<'_>) -> Result<(), Failure> {
        let last = (event.time / SECOND / 60 * 60 + 59) * SECOND;
        if last <= group.last_alarm() {
            return Err(Failure::Late("its minute was emitted".to_owned()));
        }
        *group.state += event.get(&self.0).as_f64().unwrap() as i64;
        group.wake_at(last);
        Ok(())
    }

    fn on_alarm(&self, time: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        group.forget();
        let id = group.key.first().cloned().unwrap_or("all".into());
        out.emit(0, &[], &[Value::Integer(*group.state), id, penstock_sdk::timestamp_of(time).into()])
    }
}

/// Whether a step groups by `id`, on each member's own clock, or mixes all events.
#[derive(Clone, Copy, PartialEq)]
pub enum By {
    Member,
    All,
}

pub struct Rig {
    pub local: Local,
    line: u64,
}

pub fn invocation(fields: &Json, time: Json, steps: Vec<Json>) -> Json {
    let mut rules = json!({"maxDelay": "1s", "maxSkew": "0s", "maxAhead": "1h", "idleAfter": "10s"});
    rules.as_object_mut().unwrap().extend(time.as_object().unwrap().clone());
    json!({
        "version": 1, "namespace": "test", "pipeline": "test", "stage": "test", "run": 1, "kafka": "", "group": "",
        "tasks": 1, "delivery": "exactlyOnce", "commitInterval": "100ms", "deadLetterTopic": "", "outputs": [],
        "inputs": [{"name": "in", "step": "in", "stream": "s", "fields": fields, "time": rules, "positionTopic": "in",
            "startFrom": "earliest", "grounding": {"protocol": "kafka", "format": "json", "topic": "s"}}],
        "steps": steps,
    })
}

impl Rig {
    pub fn new(invocation: Json, tap: &str) -> Self {
        Self::with(invocation, Options { taps: vec![tap.to_owned()], ..Options::default() })
    }

    fn with(invocation: Json, options: Options) -> Self {
        let catalog = Catalog::default().stateful::<Recent>("recent", "").stateful::<Minutes>("minutes", "");

        Self { local: Local::new(&serde_json::from_value(invocation).unwrap(), &catalog, options).unwrap(), line: 0 }
    }

    /// A chain of steps over events with the fields `id`, `t` (seconds) and `n`.
    pub fn chain(steps: &[(&str, By)]) -> Self {
        Self::chain_with(steps, Options::default())
    }

    pub fn chain_with(steps: &[(&str, By)], options: Options) -> Self {
        Self::chain_of(steps, options, None)
    }

    /// The same, in a run that completes at this second.
    pub fn chain_until(steps: &[(&str, By)], until: Option<i64>) -> Self {
        Self::chain_of(steps, Options::default(), until)
    }

    fn chain_of(steps: &[(&str, By)], options: Options, until: Option<i64>) -> Self {
        let fields = json!([{"name": "id", "type": "string"},
            {"name": "t", "type": "timestamp", "encoding": "epochSeconds"}, {"name": "n", "type": "integer"}]);
        let mut from = "in".to_owned();
        let invoked = steps.iter().enumerate().map(|(number, (element, by))| {
            let key = if *by == By::Member { json!(["id"]) } else { json!([]) };
            let origin = |name, computed| match *element {
                "recent" => json!({"field": {"input": 0, "name": name}}),
                _ => json!({"computed": computed}),
            };
            json!({
                "name": format!("s{number}"), "element": element, "with": {},
                "inputs": [{"name": "in", "from": std::mem::replace(&mut from, format!("s{number}.out")),
                    "fields": fields, "groupBy": key, "member": key}],
                "outputs": [{"name": "out", "fields": fields, "origins": [origin("id", 1), origin("t", 2), {"computed": 0}]}],
                "state": {"topic": format!("s{number}"), "shape": "a", "limitBytes": 1 << 30},
            })
        });
        let mut invocation = invocation(&fields, json!({"field": "t", "member": ["id"]}), invoked.collect());
        invocation["until"] = json!(until.map(|second| penstock_sdk::timestamp_of(second * SECOND)));
        Self::with(invocation, Options { taps: vec![from], ..options })
    }

    pub fn send(&mut self, id: &str, second: impl Into<Json>, n: i64) -> &mut Self {
        self.send_json(json!({"id": id, "t": second.into(), "n": n}).to_string())
    }

    pub fn send_json(&mut self, json: impl AsRef<[u8]>) -> &mut Self {
        self.line += 1;
        self.local.push_json(0, json.as_ref(), self.line);
        self
    }

    /// Lets the wall clock run over these seconds from now, with nothing to read.
    pub fn wait(&mut self, seconds: std::ops::RangeInclusive<i64>) -> &mut Self {
        let now = penstock_sdk::time_of(jiff::Timestamp::now());
        seconds.for_each(|second| self.local.listen(now + second * SECOND));
        self
    }

    pub fn end(&mut self) -> &mut Self {
        self.local.end(0);
        self
    }

    /// The events and dead letters since the last call.
    pub fn drain(&mut self) -> (Vec<Json>, Vec<Json>) {
        let (mut events, mut dead) = (Vec::new(), Vec::new());
        self.local.drain(&mut events, &mut dead).unwrap();
        let lines =
            |bytes: &[u8]| serde_json::Deserializer::from_slice(bytes).into_iter().map(Result::unwrap).collect();
        (lines(&events), lines(&dead))
    }

    /// Like [`Self::drain`], with each event as `ID@T=N` and each dead letter as its reason.
    pub fn results(&mut self) -> Vec<String> {
        let (events, dead) = self.drain();
        let events =
            events.iter().map(|event| format!("{}@{}={}", event["id"].as_str().unwrap(), event["t"], event["n"]));
        events.chain(dead.iter().map(|letter| letter["reason"].as_str().unwrap().to_owned())).collect()
    }
}
