//! Posts an Adaptive Card to the webhook of a Microsoft Teams workflow.

use penstock_runtime::connect::{Setback, Unavailable, Writing};
use penstock_sdk::{Setup, SetupError};
use serde_json::{Value, json};

use crate::notification::{Channel, Endpoint, Notice, Notify, Wording};

/// With these, a card stays below the 28 kB that Teams takes.
const LONGEST_TEXT: usize = 3000;
const MOST_LINES: usize = 50;

pub type Teams = Notify<Workflow>;

pub struct Workflow {
    endpoint: Endpoint,
    wording: Wording,
}

impl Channel for Workflow {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        Ok(Self { endpoint: Endpoint::new(setup)?, wording: Wording::new(setup, &writing.pipeline)? })
    }

    fn deliver(&mut self, notice: &Notice<'_>) -> Result<(), Setback> {
        let (title, text) = (self.wording.title(notice.event)?, self.wording.text(notice.event, LONGEST_TEXT)?);
        let mut body = vec![block(&title, json!({"weight": "Bolder", "size": "Medium"}), "Default")];
        // Clients differ over a line feed inside a run, so each line is a block.
        let lines = text.splitn(MOST_LINES, '\n').filter(|line| !line.trim().is_empty()).enumerate();
        body.extend(lines.map(|(at, line)| block(line, json!({}), if at == 0 { "Default" } else { "None" })));
        body.extend(notice.held_back.sentence().map(|held| block(&held, json!({"isSubtle": true}), "Default")));
        let schema = "http://adaptivecards.io/schemas/adaptive-card.json";
        let card = json!({"$schema": schema, "type": "AdaptiveCard", "version": "1.2", "body": body});
        let attachment = json!({"contentType": "application/vnd.microsoft.card.adaptive", "content": card});
        self.endpoint.post_json("", &json!({"type": "message", "attachments": [attachment]}))
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.endpoint.probe()
    }
}

/// Unlike a `TextBlock`, a `TextRun` is not read as Markdown.
fn block(text: &str, mut run: Value, spacing: &str) -> Value {
    run["type"] = "TextRun".into();
    // It does expand `{{DATE(…)}}` and `{{TIME(…)}}`, but not with a space of no width inside.
    run["text"] = text.replace("{DATE(", "{\u{200b}DATE(").replace("{TIME(", "{\u{200b}TIME(").into();
    json!({"type": "RichTextBlock", "spacing": spacing, "inlines": [run]})
}
