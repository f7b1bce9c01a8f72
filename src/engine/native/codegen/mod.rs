//! Verified code to machine code, with Cranelift. It makes every check that an operation promises.

mod bounds;
mod call;
mod generator;
mod integer;
mod memory;
mod roots;
mod routine;
mod translator;
mod value;

use std::sync::Arc;

use cranelift_codegen::ir::types::{F64, I8, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, Signature};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use foldhash::HashMap;
use smallvec::SmallVec;

use super::ir::{Routine, RoutineId, Tier, Type, TypeId, Types, Verified};
use super::raw::Executable;
use generator::FramePlan;

/// What all routines of one executable share.
struct Unit<'a> {
    code: &'a Verified,
    tier: Tier,
    entry: RoutineId,
    counts_steps: bool,
    functions: HashMap<RoutineId, FuncId>,
    frames: HashMap<RoutineId, FramePlan>,
    needs_lists: Vec<bool>,
    /// It calls a function of the runtime, and keeps every register.
    trampoline: FuncId,
}

/// Compiles the routine `entry`, and all that it calls.
pub(super) fn compile(
    code: &Arc<Verified>,
    entry: RoutineId,
    tier: Tier,
    counts_steps: bool,
) -> Result<Executable, String> {
    let mut module = JITModule::new(JITBuilder::with_isa(host()?, default_libcall_names()));
    let (boundary, routines) = (boundary_signature(&module), code.reachable_routines(&[entry]));
    let signature = |id: RoutineId| {
        if id == entry { boundary.clone() } else { signature_of(&code.types, &code[id]) }
    };
    let mut declare = |signature: Signature| {
        module.declare_anonymous_function(&signature).map_err(|error| error.to_string())
    };
    let functions = routines
        .iter()
        .map(|&id| Ok((id, declare(signature(id))?)))
        .collect::<Result<_, String>>()?;
    let generators =
        (0..).map(RoutineId).zip(&code.routines).filter(|(_, routine)| routine.is_generator);
    let frames =
        generators.map(|(id, routine)| (id, FramePlan::of(&code.types, routine))).collect();
    let unit = Unit {
        code,
        tier,
        entry,
        counts_steps,
        functions,
        frames,
        needs_lists: roots::needs_lists(code, entry, &routines),
        trampoline: declare(call::trampoline_signature())?,
    };

    let (mut context, mut builder_context) = (module.make_context(), FunctionBuilderContext::new());
    for id in routines.into_iter().map(Some).chain([None]) {
        context.func.signature = id.map_or_else(call::trampoline_signature, signature);
        let builder = FunctionBuilder::new(&mut context.func, &mut builder_context);
        match id {
            Some(id) => routine::translate(&unit, id, &mut module, builder),
            None => call::build_trampoline(&module, builder),
        }
        let function = id.map_or(unit.trampoline, |id| unit.functions[&id]);
        module.define_function(function, &mut context).map_err(|error| format!("{error:?}"))?;
        module.clear_context(&mut context);
    }
    module.finalize_definitions().map_err(|error| error.to_string())?;
    Ok(Executable::new(module, unit.functions[&entry], code, entry, tier))
}

fn host() -> Result<OwnedTargetIsa, String> {
    if !crate::arch::HAS_CALLEE_SAVED_REGISTERS {
        return Err("it needs x86-64 or 64-bit Arm".into());
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_multi_ret_implicit_sret", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("use_colocated_libcalls", "false"),
        ("is_pic", "false"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?
        .finish(settings::Flags::new(flags))
        .map_err(|error| error.to_string())
}

/// The type of each word of a value. A union holds a float as its bits.
fn word_types(types: &Types, ty: TypeId) -> SmallVec<[clif::Type; 4]> {
    match &types[ty].ty {
        Type::Float => smallvec::smallvec![F64],
        Type::Struct(_, parts) => parts.iter().flat_map(|&part| word_types(types, part)).collect(),
        _ => smallvec::smallvec![I64; types[ty].words],
    }
}

/// Of an entry point, and of a function of the runtime: the context in, and whether it succeeded
/// out.
fn boundary_signature(module: &JITModule) -> Signature {
    let (params, returns) = (vec![AbiParam::new(I64)], vec![AbiParam::new(I8)]);
    Signature { params, returns, call_conv: module.isa().default_call_conv() }
}

/// The context, the fuel and the depth come before the arguments, or before a generator's frame.
/// The fuel that is left comes before the result, and is negative after a failure.
fn signature_of(types: &Types, routine: &Routine) -> Signature {
    let arguments: Vec<_> = match routine.is_generator {
        true => vec![I64],
        false => {
            routine.parameters().iter().flat_map(|&it| word_types(types, routine[it].ty)).collect()
        }
    };
    Signature {
        params: [I64; 3].into_iter().chain(arguments).map(AbiParam::new).collect(),
        returns: [I64]
            .into_iter()
            .chain(word_types(types, routine.result))
            .map(AbiParam::new)
            .collect(),
        call_conv: CallConv::Tail,
    }
}
