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

elements! {}
