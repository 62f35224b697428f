//! Probes, triage, accounts, plots and picking.

mod accounts;
mod fixture;
mod floors;
mod probes;
mod selection;
mod sight;
