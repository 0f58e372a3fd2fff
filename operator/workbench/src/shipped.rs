//! The elements that come with Penstock. Of those for the JVM, this program has only the descriptions.

use penstock_standard::Description;

macro_rules! jvm {
    ($module:literal, $name:literal) => {
        Description {
            name: $name,
            manifest: jvm!($module, $name, "element.yaml"),
            example: jvm!($module, $name, "example.yaml"),
        }
    };
    ($module:literal, $name:literal, $file:literal) => {
        include_str!(concat!(
            "../../../element-images/jvm/",
            $module,
            "/src/main/resources/elements/",
            $name,
            "/",
            $file
        ))
    };
}

const JVM: &[Description] = &[jvm!("esper", "epl"), jvm!("flink", "flink-sql")];

pub fn descriptions() -> impl Iterator<Item = &'static Description> {
    penstock_connectors::descriptions().chain(JVM)
}
