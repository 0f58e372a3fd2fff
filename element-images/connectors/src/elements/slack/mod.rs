//! Posts a message to a Slack incoming webhook.

use penstock_runtime::connect::{Setback, Unavailable, Writing};
use penstock_sdk::{Setup, SetupError};
use serde_json::json;

use crate::notification::{Channel, Endpoint, Notice, Notify, Wording};

/// Slack refuses a section with more characters.
const LONGEST_TEXT: usize = 3000;

pub type Slack = Notify<IncomingWebhook>;

pub struct IncomingWebhook {
    endpoint: Endpoint,
    wording: Wording,
}

impl Channel for IncomingWebhook {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError> {
        Ok(Self { endpoint: Endpoint::new(setup)?, wording: Wording::new(setup, &writing.pipeline)? })
    }

    fn deliver(&mut self, notice: &Notice<'_>) -> Result<(), Setback> {
        let (title, text) = (self.wording.title(notice.event)?, self.wording.text(notice.event, LONGEST_TEXT)?);
        // In `plain_text`, Slack looks for no mention, link or markup.
        let plain = |text: &str| json!({"type": "plain_text", "text": text, "emoji": false});
        let mut blocks = vec![json!({"type": "header", "text": plain(&title)})];
        blocks.extend((!text.is_empty()).then(|| json!({"type": "section", "text": plain(&text)})));
        blocks.extend(notice.held_back.sentence().map(|held| json!({"type": "context", "elements": [plain(&held)]})));
        // Shown where blocks are not, as on a locked phone. Slack finds `<!channel>` in it even without `mrkdwn`.
        let preview = title.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let message =
            json!({"text": preview, "blocks": blocks, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false});
        self.endpoint.post_json("", &message)
    }

    fn check(&mut self) -> Result<(), Unavailable> {
        self.endpoint.probe()
    }
}
