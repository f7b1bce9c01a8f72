//! The `casemill` command.

fn main() -> std::process::ExitCode {
    casemill::cli::main()
}
