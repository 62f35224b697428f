//! The `doorstep` command.

fn main() -> std::process::ExitCode {
    doorstep::main()
}
