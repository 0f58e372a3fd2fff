//! Remembers each member's newest values and a thinned-out history, for the console to draw.

mod columns;
mod history;
mod widgets;

use penstock_sdk::{
    Event, Failure, Group, Output, Setup, SetupError, Shown, Stateful, Time, model::duration::Duration,
};
use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use self::{
    columns::Column,
    history::{Member, Stretch, millis},
    widgets::{Proposal, Widget},
};

/// For each member, unless that would take more than [`MOST_EXTENTS`] in a task.
const STRETCHES: usize = 600;
/// At 32 bytes each. A stretch itself counts as two.
const MOST_EXTENTS: usize = 1_000_000;
/// The rows of a table, where there are no members to list.
const RECENT_EVENTS: usize = 20;
const MILLISECOND: Time = 1_000_000;

#[derive(Deserialize)]
struct Parameters {
    #[serde(default)]
    key: Vec<String>,
    title: Option<String>,
    #[serde(default)]
    widgets: Vec<Widget>,
    history: Duration,
    members: usize,
}

pub struct Dashboard {
    parameters: Parameters,
    proposals: Vec<Proposal>,
    columns: Vec<Column>,
    /// The columns with a history. All that can have one do, so that a new widget does not start empty.
    recorded: Vec<usize>,
    /// Those whose history a widget draws.
    drawn: Vec<usize>,
    stretches: usize,
    /// The length of one.
    width: Time,
}

impl Stateful for Dashboard {
    type State = Member;
    type Item = Stretch;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let mut parameters: Parameters = setup.parameters()?;
        let named: Vec<_> = parameters.widgets.iter().flat_map(Widget::named).collect();
        let columns = columns::of(setup, &parameters.key, &named)?;
        let proposals = widgets::propose(&columns, !parameters.key.is_empty());
        if parameters.widgets.is_empty() {
            parameters.widgets = proposals.iter().filter(|it| it.shown).map(|it| it.widget.clone()).collect();
        }
        if parameters.key.is_empty() {
            parameters.members = 1;
        }
        let recorded: Vec<_> = (0..columns.len()).filter(|place| columns[*place].is_drawable()).collect();
        let charts = parameters.widgets.iter().filter(|widget| widget.needs_history());
        let charted: Vec<_> = charts.flat_map(Widget::named).collect();
        let drawn = recorded.iter().copied().filter(|it| charted.contains(&columns[*it].field.name.as_str())).collect();
        let stretches = (MOST_EXTENTS / parameters.members.max(1) / (recorded.len() + 2)).clamp(1, STRETCHES);
        let width = (parameters.history.nanos() / MILLISECOND).unsigned_abs().div_ceil(stretches as u64).max(1);
        Ok(Self { width: width as Time * MILLISECOND, parameters, proposals, columns, recorded, drawn, stretches })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, _: &mut Output<'_>) -> Result<(), Failure> {
        let most = if self.parameters.key.is_empty() { RECENT_EVENTS } else { 1 };
        group.state.note(event.time, most, self.columns.iter().map(|column| (column.id, column.value(event))));
        let start = event.time.saturating_sub(event.time.rem_euclid(self.width));
        if let Some(stretch) = group.state.stretch(start, group.queue) {
            stretch.add(event.time, self.picked(&self.recorded).filter_map(|it| Some((it.id, it.number(event)?))));
        }
        // By number and not by age, so that a slow stream has a chart too.
        while group.queue.len() > self.stretches {
            group.queue.pop_front();
        }
        let newest = group.state.recent.back().map_or(event.time, |(time, _)| *time);
        group.forget_after(newest.saturating_add(self.parameters.history.nanos()));
        Ok(())
    }
}

impl Shown for Dashboard {
    fn most_groups(&self) -> usize {
        self.parameters.members
    }

    fn heading(&self) -> Json {
        let Parameters { key, title, widgets, history, members } = &self.parameters;
        json!({
            "version": 1,
            "title": title,
            "key": key,
            "history": millis(history.nanos()),
            "width": millis(self.width),
            "members": members,
            "fields": self.columns.iter().map(Column::heading).collect::<Json>(),
            "widgets": widgets.iter().map(|widget| widget.heading(&self.columns)).collect::<Json>(),
            "proposals": self.proposals,
        })
    }

    fn show_state(&self, member: &Member) -> Json {
        let recent = member.recent.iter().map(|(time, values)| {
            let named = |column: &Column| {
                let (_, value) = values.iter().find(|(id, _)| *id == column.id)?;
                Some((column.field.name.clone(), columns::show(value)))
            };
            json!({"time": millis(*time), "values": self.columns.iter().filter_map(named).collect::<Map<_, _>>()})
        });
        json!({
            "recent": recent.collect::<Json>(),
            "drawn": self.picked(&self.drawn).map(|column| column.field.name.as_str()).collect::<Json>(),
            "open": member.open.iter().map(|stretch| self.show_item(stretch)).collect::<Json>(),
        })
    }

    fn show_item(&self, stretch: &Stretch) -> Json {
        stretch.show(self.picked(&self.drawn))
    }
}

impl Dashboard {
    fn picked<'a>(&'a self, places: &'a [usize]) -> impl Iterator<Item = &'a Column> {
        places.iter().map(|place| &self.columns[*place])
    }
}
