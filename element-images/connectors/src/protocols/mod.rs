//! The protocols of Brokers, each in and out.

use penstock_runtime::Catalog;

pub fn add_to(catalog: Catalog) -> Catalog {
    catalog
}
