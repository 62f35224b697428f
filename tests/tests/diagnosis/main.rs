//! Probes, triage, accounts, plots and picking.

mod accounts;
mod commands;
mod fixture;
mod floors;
mod manual;
mod probes;
mod selection;
mod sight;
