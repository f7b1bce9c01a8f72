//! Recognises a pasted solution, whose real trouble is that it reads the input itself.

use super::lexer::{TokenKind, tokenize_module};
use super::parser::SyntaxParser;
use crate::lang::CompileError;

/// A better error than any other for `text`, if it is such a program.
pub(crate) fn refuse_whole_program(text: &str) -> Option<Box<CompileError>> {
    let mut parser = SyntaxParser::new(text, tokenize_module(text).ok()?);
    let defines_solve = (0..parser.tokens.len()).any(|at| {
        let words = [0, 1, 2, 3].map(|ahead| parser.spelling(at + ahead));
        matches!(words, ["def", "solve", "(", first] if first != ")")
    });
    while parser.kind() != TokenKind::End {
        // A problem file may read input there, to serve as a solution too.
        if defines_solve && parser.at_main_block() {
            parser.skip_main_block();
            continue;
        }
        if let ["input" | "raw_input", "(", _]
        | ["sys", ".", "stdin"]
        | ["sys", "import", "stdin"]
        | ["stdin" | "fileinput", ".", _]
        | ["open", "(", "0"] = [0, 1, 2].map(|ahead| parser.spelling(ahead))
        {
            let message = "this is a whole program that reads its input, but a problem file \
                describes one case";
            return Some(CompileError::new(parser.span(), message).hint(
                "casemill does the reading: write `def solve(n, m):`, with a parameter for each \
                 value of a case, and `return` the answer; to run the program as it is, use \
                 `casemill run`, or --reference",
            ));
        }
        parser.advance();
    }
    None
}
