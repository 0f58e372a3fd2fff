//! The list of elements. Each has a folder with its code, its description and an example.

use penstock_runtime::Catalog;
use penstock_standard::Description;

macro_rules! text {
    ($folder:ident, $file:literal) => {
        include_str!(concat!(stringify!($folder), "/", $file))
    };
}

/// Each line gives an element's kind (`adapter`, `sink`, `lookup` or `element`), its name, and its type.
macro_rules! elements {
    ($($kind:ident $name:literal $folder:ident::$element:ident,)*) => {
        $(pub(crate) mod $folder;)*

        pub fn add_to(catalog: Catalog) -> Catalog {
            catalog$(.$kind::<$folder::$element>($name, text!($folder, "element.yaml")))*
        }

        pub const DESCRIPTIONS: &[Description] = &[$(Description {
            name: $name,
            manifest: text!($folder, "element.yaml"),
            example: text!($folder, "example.yaml"),
        },)*];
    };
}

elements! {
    sink "alertmanager" alertmanager::Alertmanager,
    sink "elasticsearch" elasticsearch::Elasticsearch,
    sink "email" email::Email,
    adapter "file-replay" file_replay::FileReplay,
    sink "files" files::Files,
    lookup "http-enrich" http_enrich::HttpEnrich,
    adapter "http-poll" http_poll::HttpPoll,
    adapter "http-push" http_push::HttpPush,
    sink "influxdb" influxdb::Influxdb,
    element "jms-publisher" jms_publisher::JmsPublisher,
    adapter "modbus" modbus::Modbus,
    element "mqtt-publisher" mqtt_publisher::MqttPublisher,
    element "nats-publisher" nats_publisher::NatsPublisher,
    adapter "opc-ua" opc_ua::OpcUa,
    sink "postgresql" postgresql::Postgresql,
    sink "prometheus" prometheus::Prometheus,
    sink "slack" slack::Slack,
    lookup "sql-enrich" sql_enrich::SqlEnrich,
    sink "teams" teams::Teams,
    sink "webhook" webhook::Webhook,
    element "websocket-publisher" websocket_publisher::WebsocketPublisher,
}
