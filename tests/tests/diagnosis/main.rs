//! Probes, triage, accounts, plots, reports and picking.

mod accounts;
mod commands;
mod fixture;
mod floors;
mod manual;
mod plots;
mod probes;
mod reports;
mod selection;
mod servers;
mod sight;
mod tracks;
