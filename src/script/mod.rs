//! Runs a contest solution as it was written: compiled where that is sure to do what Python would,
//! and else by Python.

mod cases;
mod console;
mod python;
mod quick;
mod replay;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::arch::Cpu;
use crate::engine::Budget;
use crate::engine::native::{
    CompiledScript, Ending, Obstacle, Probing, ScriptOutcome, Supervision, World,
};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::lang::ast::{ExpressionKind, Module, Statement};
use crate::lang::{CompileError, MainBlock, Source, Span, parse_module};
use crate::pipeline::Tuning;
use crate::wording::counted;
use cases::{CaseRoute, CaseRunner};
use console::ScriptConsole;
pub(crate) use python::PYTHON;
pub(crate) use quick::{QuickEnding, QuickScript};
use replay::{BLOCK_LEN, ReplayedInput};

pub(crate) struct Script {
    path: PathBuf,
    arguments: Vec<OsString>,
    /// Or else why it is not.
    compiled: Result<(Arc<Source>, CompiledScript)>,
    /// Whether casemill could read it as Python.
    is_parsed: bool,
    budget: Budget,
}

/// What a run has besides its input and its output.
pub(crate) struct Surroundings<'a> {
    pub errors: &'a mut (dyn Write + Send),
    /// Of the input, the output and the errors.
    pub are_terminals: [bool; 3],
    pub tuning: Tuning,
    /// The run stops soon after this is set.
    pub cancelled: &'a AtomicBool,
    /// If Python may go on with a run that compiled code cannot finish, what is told of that.
    pub before_python: Option<&'a mut dyn FnMut(String)>,
}

impl<'a> Surroundings<'a> {
    /// With no terminal, and no Python to go on.
    pub fn unattended(
        errors: &'a mut (dyn Write + Send),
        tuning: Tuning,
        cancelled: &'a AtomicBool,
    ) -> Self {
        Self { errors, are_terminals: [false; 3], tuning, cancelled, before_python: None }
    }
}

/// Of a run that has ended well.
#[derive(Clone, Default)]
pub(crate) struct ScriptRun {
    pub bytes_read: u64,
    /// What has run it, and the first thing that kept it off a faster route.
    pub route: String,
}

impl Budget {
    /// The steps of a script that has no limit on them, but has to notice when it is cancelled.
    pub(crate) const WATCHED: u64 = Self::UNCOUNTED - 1;

    /// A script has no limits but the machine's, and that on depth.
    pub(crate) fn of_script() -> Self {
        Self { steps: Self::UNCOUNTED, memory: crate::os::affordable_memory(), ..Self::default() }
    }
}

impl Script {
    pub fn load(path: &Path, arguments: Vec<OsString>, budget: Budget) -> Result<Self> {
        match Source::read(path) {
            Err(error) if error.io_error().is_some() => Err(error),
            source => Self::of(path, source, arguments, budget),
        }
    }

    pub fn of(
        path: &Path,
        source: Result<Source>,
        arguments: Vec<OsString>,
        budget: Budget,
    ) -> Result<Self> {
        let parsed = source.and_then(|source| match parse_module(&source.text, MainBlock::Read) {
            Ok(module) => Ok((Arc::new(source), module)),
            Err(error) => Err(source.report(&error)),
        });
        if parsed.as_ref().is_ok_and(|(_, module)| is_problem_file(module)) {
            let path = path.display();
            return Err(Error::usage(format!(
                "{path} is a problem file, which prints nothing by itself; use `casemill solve {path}`"
            )));
        }
        let is_parsed = parsed.is_ok();
        let compiled = parsed.and_then(|(source, module)| {
            match CompiledScript::new(&source, &module, budget, Probing::None) {
                Ok(_) if arguments.iter().any(|it| it.to_str().is_none()) => {
                    Err(Error::usage("an argument is not UTF-8"))
                }
                Ok(compiled) => Ok((source, compiled)),
                Err(error) => Err(source.report(&error)),
            }
        });
        Ok(Self { path: path.into(), arguments, compiled, is_parsed, budget })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_compiled(&self) -> bool {
        self.compiled.is_ok()
    }

    /// Its code as text, if it is compiled.
    pub fn listing(&self) -> Option<String> {
        self.compiled.as_ref().ok().map(|(_, compiled)| compiled.listing())
    }

    /// Fails with the reason unless it is compiled.
    pub fn compiled(self) -> Result<Self> {
        Ok(Self { compiled: Ok(self.compiled?), ..self })
    }

    /// Fails with that reason unless Python can take it, and returns any note of that.
    pub fn runnable(self) -> Result<(Self, Option<String>)> {
        let Err(obstacle) = &self.compiled else { return Ok((self, None)) };
        if !python::accepts(Some(&*self.path).filter(|_| !self.is_parsed)) {
            return self.compiled().map(|script| (script, None));
        }
        let note = handover_note(obstacle);
        Ok((self, Some(note)))
    }

    pub fn run(
        &self,
        input: Input,
        output: &mut (dyn Write + Send),
        surroundings: Surroundings,
    ) -> Result<ScriptRun> {
        let Surroundings { errors, are_terminals, tuning, cancelled, before_python } = surroundings;
        let cpu = Cpu::select(tuning.backend)?;
        let compiled = self.compiled.as_ref().ok().map(|(_, compiled)| compiled);
        let counts_steps = self.budget.steps < Budget::WATCHED;
        let cases = CaseRunner::new(tuning, cpu, !counts_steps);
        let name = input.name().unwrap_or("the input").to_owned();
        let words =
            [self.path.as_os_str()].into_iter().chain(self.arguments.iter().map(|it| &**it));
        let words = words.map(|word| word.to_string_lossy().into_owned()).collect();
        input.read_undecoded(BLOCK_LEN, |feed| {
            let mut console = ScriptConsole::new(
                ReplayedInput::new(feed, cpu),
                [output, errors],
                (compiled, cases),
                words,
                are_terminals,
            );
            let (code, route) = match &self.compiled {
                Ok((source, compiled)) => {
                    let supervision = Supervision { cancelled, steps: u64::MAX, host: &mut () };
                    let ScriptOutcome { ending, is_wide, .. } =
                        compiled.run(&mut console, supervision);
                    console.take_error()?;
                    let may_go_on = console.can_start_again(compiled.reads_clock());
                    match (ending, before_python.filter(|_| may_go_on)) {
                        (Ending::Unsure(span, why), Some(tell)) if python::accepts(None) => {
                            tell(handover_note(&source.report(&CompileError::new(span, why))));
                            console.rewind(true);
                            (python::run(&self.path, &self.arguments, &mut console)?, PYTHON.into())
                        }
                        (ending, _) => {
                            let code = exit_code(ending, source, &name, console.input.lines())?;
                            let route = match counts_steps {
                                true => "native, in order; not the pipeline: --max-steps".into(),
                                false => {
                                    describe(&console.cases.route, compiled.obstacle(), source)
                                }
                            };
                            (code, route + if is_wide { "\nintegers of any size" } else { "" })
                        }
                    }
                }
                Err(_) => (python::run(&self.path, &self.arguments, &mut console)?, PYTHON.into()),
            };
            let complaint =
                || format!("on {name}, {} ended with exit code {code}", self.path.display());
            match code {
                0 => Ok(ScriptRun { bytes_read: console.input.finish(), route }),
                _ => Err(Error::new(ErrorKind::Data, complaint()).with_exit_code(code)),
            }
        })
    }
}

/// The `obstacle` is what keeps a loop off the pipeline.
fn describe(route: &CaseRoute, obstacle: Option<&Obstacle>, source: &Source) -> String {
    let cite = |Obstacle { span, reason }: &Obstacle| format!("{reason} ({})", source.place(*span));
    match (route, obstacle) {
        (CaseRoute::Lanes, _) => "lanes, on the pipeline".into(),
        (CaseRoute::Native(threads, why), _) => format!(
            "native, on the pipeline with {}; not lanes: {}",
            counted(*threads, "thread"),
            cite(why)
        ),
        (CaseRoute::InOrder, Some(why)) => {
            format!("native, in order; not the pipeline: {}", cite(why))
        }
        (CaseRoute::InOrder, None) => "native, in order".into(),
    }
}

fn handover_note(obstacle: &Error) -> String {
    format!(
        "note: {}; {PYTHON} runs the script",
        obstacle.to_string().lines().next().unwrap_or_default()
    )
}

/// A run that has failed has read so many `lines` of the input of that `name`.
fn exit_code(ending: Ending, source: &Source, name: &str, lines: u64) -> Result<u8> {
    let at = |span: Span, message: String| source.error(span, &message, None);
    let error = match ending {
        Ending::Exited(code) => return Ok(code),
        Ending::Broken(why) => return Err(Error::new(ErrorKind::Io, why)),
        Ending::Raised(span, message) => at(span, message).with_kind(ErrorKind::Data),
        Ending::Unsure(span, why) => at(span, why),
        Ending::Stopped(why) => Error::new(ErrorKind::Data, why),
    };
    Err(error.with_line(match lines {
        0 => format!("note: nothing of {name} had been read"),
        _ => format!("note: the last line read was {name}:{lines}"),
    }))
}

/// Whether it defines `solve` or `limits`, and nothing calls either.
fn is_problem_file(module: &Module) -> bool {
    let is_function = |name: &&str| module.definitions.iter().any(|it| it.name.text == *name);
    let is_global = |name: &&str| module.code.scope.locals.contains_key(*name);
    let defined = ["solve", "limits"].into_iter().filter(is_function).filter(is_global);
    let acts = |statement: &Statement| matches!(statement, Statement::Evaluate(it) if matches!(it.kind, ExpressionKind::Call(_)));
    let does_its_own_io = ["input", "open", "stdin", "stdout", "sys"]
        .iter()
        .any(|name| module.names_read.contains(*name));
    defined.map(|name| !module.names_read.contains(name)).reduce(|a, b| a && b) == Some(true)
        && !does_its_own_io
        && !(module.names_read.contains("print")
            && module.code.body.iter().any(|it| acts(it) || !it.blocks().is_empty()))
}
