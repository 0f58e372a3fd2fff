use penstock_element::prelude::*;

/// Reports each reading that strays from its running mean.
#[derive(Element)]
struct Spike {
    /// The reading to watch.
    #[field]
    field: Field<f64>,
    /// How far it may stray.
    #[parameter(unit_of = "field", difference, positive, keeps_state)]
    limit: Amount,
    /// How much a reading moves the mean.
    #[parameter(default = 0.2, min = 0, max = 1)]
    weight: f64,
    #[output(emits = "atMostOne")]
    out: Append<Strayed>,
}

#[derive(Fields)]
struct Strayed {
    /// The mean before this reading.
    #[field(like = "field", keeps = ["meaning", "unit"])]
    usual: f64,
}

impl Stateful for Spike {
    type State = Option<f64>;

    fn on_event(&self, event: &mut Event, group: &mut Group<Self>) -> Result {
        let (value, limit) = (event.get(&self.field)?, event.get(&self.limit)?);
        let usual = group.state.unwrap_or(value);
        *group.state = Some(usual + self.weight * (value - usual));
        if (value - usual).abs() > limit { event.emit(&self.out, Strayed { usual }) } else { Ok(()) }
    }
}

fn main() -> ExitCode {
    penstock_element::main::<Spike>()
}

#[cfg(test)]
mod tests {
    use penstock_element::testing::Trial;

    const PUMPS: &str = "
        key: [pump]
        fields:
          - {name: pump, type: string}
          - {name: at, type: timestamp, encoding: epochSeconds}
          - {name: heat, type: float, unit: Cel}";

    #[test]
    fn each_pump_has_its_own_mean() {
        let readings = "
            - {pump: a, at: 0, heat: 60}
            - {pump: b, at: 0, heat: 90}
            - {pump: a, at: 1, heat: 65}
            - {pump: b, at: 1, heat: 91}
            - {pump: a, at: 2, heat: 90}";
        let trial = Trial::new::<super::Spike>().stream(PUMPS, readings).with("{field: heat, limit: 18 °F}");
        trial.run().assert_emits("[{pump: a, at: 2, heat: 90, usual: 61}]");
    }
}
