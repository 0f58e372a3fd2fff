//! Writes an event processing network as SVG, Mermaid or DOT.

mod cards;
mod dot;
mod layout;
mod mermaid;
mod notation;
mod svg;
mod text;

use anyhow::Result;
use clap::ValueEnum;
use penstock_planner::network::Network;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Form {
    Svg,
    #[value(alias = "mmd")]
    Mermaid,
    #[value(alias = "gv")]
    Dot,
}

/// Which way events flow.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Direction {
    Down,
    Right,
}

pub fn draw(network: &Network, form: Form, direction: Direction) -> Result<String> {
    match form {
        Form::Svg => svg::write(network, direction),
        Form::Mermaid => Ok(mermaid::write(network, direction)),
        Form::Dot => Ok(dot::write(network, direction)),
    }
}
