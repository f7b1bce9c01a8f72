//! `raise`, `try` and `with`.
//!
//! Every exception travels as a failure of generated code. One that is an object waits meanwhile in
//! the top level's record. A handler makes a value of what it has *caught*, which `exceptions.py`
//! tests, shows and raises again.

use super::control::{ClassMask, Control, Handler};
use super::flow::Label;
use super::types::{Marker, Type};
use super::{Flow, Halt, Lowerer, TypedValue};
use crate::engine::native::ir::{Condition, ErrorClass, Terminator};
use crate::engine::native::library::{self, Member};
use crate::engine::native::runtime::natives;
use crate::lang::ast::{ExceptClause, Expression, ExpressionKind, Module, Statement, Try, With};

const ANY_CLASS: ClassMask = ClassMask::MAX;

impl<'a> Lowerer<'a> {
    /// Goes on in a block whose failures go to the handler, unless none wants this `class`.
    /// Returns whether it does.
    pub(super) fn attempt(&mut self, class: Option<ErrorClass>) -> bool {
        let wants = |handler: &Handler| {
            class.is_none_or(|class| {
                class != ErrorClass::Unsupported && handler.classes >> class as u32 & 1 == 1
            })
        };
        let Some(Handler { label, .. }) = self.control.handler.filter(wants) else { return false };
        let (attempted, failed) = (self.next_block(), self.body.routine.add_block());
        self.body.routine[failed].is_cold = true;
        self.end(Terminator::Attempt([attempted, failed]));
        self.add_jump(failed, label, TypedValue::NONE);
        self.body.block = attempted;
        true
    }

    /// Lowers `body` with a handler for these `classes`, and returns its outcome and the label of
    /// its failures.
    pub(super) fn guarded(
        &mut self,
        classes: ClassMask,
        body: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> (Flow<()>, Label) {
        self.note("catches");
        self.output.code.has_handlers = true;
        let (label, outer) = (self.label(), self.control.handler);
        self.control.handler =
            Some(Handler { label, classes: classes | outer.map_or(0, |it| it.classes) });
        let outcome = body(self);
        self.control.handler = outer;
        (outcome, label)
    }

    /// Goes on where the failures to `label` do, with what has been caught.
    pub(super) fn catch(&mut self, label: Label) -> Flow<TypedValue> {
        self.land(label)?;
        let outer = self.control.handler.take();
        let caught = self.take_failure();
        self.control.handler = outer;
        caught
    }

    fn take_failure(&mut self) -> Flow<TypedValue> {
        let class = self.native(&natives::failure_class, &[])?;
        let is_fatal = self.compare_with(Condition::Less, class.value, 0);
        let unwind = |this: &mut Self| {
            this.end(Terminator::Unwind);
            Err(Halt::Fails)
        };
        self.either(is_fatal, unwind, |this| this.call_library("exceptions", "catch", vec![class]))
    }

    fn raise_again<T>(&mut self, caught: &TypedValue) -> Flow<T> {
        self.call_library("exceptions", "raise_again", vec![caught.clone()])?;
        Err(Halt::Fails)
    }

    pub(super) fn raise(&mut self, exception: Option<&'a Expression>) -> Flow<()> {
        self.mark_cold();
        let Some(exception) = exception else {
            return match self.control.caught.clone() {
                Some(caught) => self.raise_again(&caught),
                None => {
                    self.refuse(self.error("a bare `raise` outside an `except` is not supported"))
                }
            };
        };
        // The library's own exceptions need no object.
        if let Some((name, [message])) = exception.as_call().filter(|_| self.frame().is_library())
            && let Some(class) = ErrorClass::named(name)
        {
            return self.expression(message).and_then(|message| self.fail_with(class, &message));
        }
        let exception = self.expression(exception)?;
        self.call_library("exceptions", "throw", vec![exception])?;
        Err(Halt::Fails)
    }

    pub(super) fn fail_with<T>(&mut self, class: ErrorClass, message: &TypedValue) -> Flow<T> {
        if let Some(message) = self.known_text(message) {
            return self.fail(class, message);
        }
        let arguments = [self.integer(class as i64), message.clone(), self.integer(0)];
        self.native(&natives::fail_with, &arguments)?;
        Err(Halt::Fails)
    }

    pub(super) fn try_statement(&mut self, statement: &'a Try) -> Flow<()> {
        if statement.finally.is_empty() {
            return self.try_except(statement);
        }
        self.with_cleanup(|this| this.try_except(statement), &|this, _| {
            this.block(&statement.finally).map(|()| TypedValue::NONE)
        })
    }

    fn try_except(&mut self, Try { body, clauses, otherwise, .. }: &'a Try) -> Flow<()> {
        if clauses.is_empty() {
            return self.block(body);
        }
        let classes =
            clauses.iter().fold(0, |all, it| all | self.spelt_classes(it.classes.as_ref()));
        let end = self.label();
        let (passed, failed) = self.guarded(classes, |this| this.block(body));
        self.block_then(passed, otherwise, end);
        if let Ok(caught) = self.catch(failed) {
            let unhandled = clauses.iter().try_for_each(|clause| self.except(clause, &caught, end));
            _ = unhandled.and_then(|()| self.raise_again::<()>(&caught));
        }
        self.land(end).map(drop)
    }

    /// The failures that an `except` may take, going by its spelling.
    fn spelt_classes(&mut self, classes: Option<&'a Expression>) -> ClassMask {
        match classes.map(|it| &it.kind) {
            Some(ExpressionKind::Sequence(_, items)) => {
                items.iter().fold(0, |all, it| all | self.spelt_classes(Some(it)))
            }
            Some(ExpressionKind::Name(name)) if self.resolve(name).is_none() => {
                match library::builtin(name) {
                    Some(Member::Class(module, class)) => {
                        let class = self.library_class(module, class);
                        self.failures_among(&[class])
                    }
                    _ => ANY_CLASS,
                }
            }
            _ => ANY_CLASS,
        }
    }

    /// It goes on if the clause is not for what has been `caught`.
    fn except(&mut self, clause: &'a ExceptClause, caught: &TypedValue, end: Label) -> Flow<()> {
        let (next, exception) = (self.label(), self.part(caught, 0));
        let taken = match &clause.classes {
            Some(classes) => self.expression(classes).and_then(|classes| {
                self.split(&exception, &mut |this, exception| {
                    let is_taken = this.is_instance(exception, &classes)?;
                    this.leave_unless(is_taken, true, next).map(|()| exception.clone())
                })
            }),
            None => Ok(exception),
        };
        let outer = self.control.caught.replace(caught.clone());
        let handled = taken.and_then(|exception| {
            let Some(name) = &clause.binding else { return self.block(&clause.body) };
            self.assign_name(name, &exception)?;
            // A generator that is dropped need not unbind the name, so it may yield here.
            let has_cleanup = self.control.has_cleanup;
            let body = |this: &mut Self| {
                this.control.has_cleanup = has_cleanup;
                this.block(&clause.body)
            };
            self.with_cleanup(body, &|this, _| {
                let unbound = this.marker(Marker::Unbound);
                this.assign_name(name, &unbound).map(|()| TypedValue::NONE)
            })
        });
        self.control.caught = outer;
        self.finish_at(end, handled.map(|()| TypedValue::NONE));
        self.land(next).map(drop)
    }

    /// Lowers `cleanup` for each way out of `body`. It gets the exception or `None`, and says
    /// whether that is to be dropped.
    pub(super) fn with_cleanup(
        &mut self,
        body: impl FnOnce(&mut Self) -> Flow<()>,
        cleanup: &dyn Fn(&mut Self, &TypedValue) -> Flow<TypedValue>,
    ) -> Flow<()> {
        let (outer, [end, exit, leaving, continuing]) =
            (self.control.clone(), [(); 4].map(|()| self.label()));
        let innermost_loop = outer.innermost_loop.map(|_| [leaving, continuing]);
        self.control = Control { exit, innermost_loop, has_cleanup: true, ..outer.clone() };
        let (passed, failed) = self.guarded(ANY_CLASS, body);
        let of_loop = outer
            .innermost_loop
            .into_iter()
            .flat_map(|it| [leaving, continuing].into_iter().zip(it));
        let ways: Vec<_> = [(exit, outer.exit)].into_iter().chain(of_loop).collect();
        self.control = outer;

        let passed = passed.and_then(|()| cleanup(self, &TypedValue::NONE));
        self.finish_at(end, passed.map(|_| TypedValue::NONE));
        for (inner, outer) in ways {
            let result = self
                .land(inner)
                .and_then(|result| cleanup(self, &TypedValue::NONE).map(|_| result));
            self.finish_at(outer, result);
        }
        _ = self.catch(failed).and_then(|caught| {
            let exception = self.part(&caught, 0);
            let is_dropped = cleanup(self, &exception).and_then(|it| self.truth(&it))?;
            self.leave_unless(is_dropped, false, end)?;
            self.raise_again::<()>(&caught)
        });
        self.land(end).map(drop)
    }

    pub(super) fn with_statement(&mut self, With { manager, target, body }: &'a With) -> Flow<()> {
        let manager = self.expression(manager)?;
        self.types.store_generators_in(&manager.ty);
        let entered = self.split(&manager, &mut |this, manager| {
            this.call_method(manager, "__enter__", Vec::new(), "cannot follow `with`")
        })?;
        let body = |this: &mut Self| {
            target.iter().try_for_each(|target| this.bind(target, &entered))?;
            this.block(body)
        };
        self.with_cleanup(body, &|this, exception| {
            this.call_library("exceptions", "leave", vec![manager.clone(), exception.clone()])
        })
    }

    /// A `StopIteration` that leaves a generator becomes a `RuntimeError`.
    pub(super) fn generator_block(&mut self, body: &'a [Statement]) -> Flow<()> {
        if !self.can_tell_stop_from_error() {
            return self.block(body);
        }
        let (end, (passed, failed)) = (
            self.label(),
            self.guarded(1 << ErrorClass::StopIteration as u32, |this| this.block(body)),
        );
        self.finish_at(end, passed.map(|()| TypedValue::NONE));
        _ = self
            .catch(failed)
            .and_then(|caught| self.call_library("exceptions", "leave_generator", vec![caught]));
        self.land(end).map(drop)
    }

    /// Whether the file could treat a `StopIteration` otherwise than a `RuntimeError`.
    fn can_tell_stop_from_error(&self) -> bool {
        let Module { names_read, attributes, definitions, .. } = self.module;
        let reads = |names: &[&str]| names.iter().any(|name| names_read.contains(*name));
        let defines = |name: &str| definitions.iter().any(|it| it.name.text == name);
        let resumes =
            reads(&["next"]) || ["send", "__next__"].iter().any(|it| attributes.contains(*it));
        let sees_any_class = reads(&["Exception", "BaseException"]) || defines("__exit__");
        reads(&["RuntimeError", "StopIteration"])
            || resumes && (sees_any_class || defines("__next__"))
    }

    /// A failure of the `assert` as an ordinary exception.
    pub(super) fn plain_assert(
        &mut self,
        test: &'a Expression,
        message: Option<&'a Expression>,
    ) -> Flow<()> {
        let passed = self.label();
        _ = self.branch(test, false, passed).and_then(|()| {
            self.mark_cold();
            let message = match message {
                Some(message) => {
                    self.expression(message).and_then(|it| self.call_builtin("str", vec![it]))?
                }
                None => self.text(""),
            };
            self.fail_with::<()>(ErrorClass::AssertionError, &message)
        });
        self.land(passed).map(drop)
    }

    /// Whether `ty` is the library's stand-in for an exception that is no object.
    pub(super) fn is_failure(&self, ty: &Type) -> bool {
        self.builtin_name(ty) == "Failure"
    }
}
