//! The `doorstep` command again, since Cargo gives a test the path only of a binary in its own package.

fn main() -> std::process::ExitCode {
    doorstep::main()
}
