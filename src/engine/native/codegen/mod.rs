//! [`Code`] to machine code, with Cranelift.

mod arithmetic;
mod routine;

use std::collections::hash_map::Entry;

use cranelift_codegen::ir::{AbiParam, Signature, Type, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use foldhash::HashMap;

use super::ir::{Code, Routine};
use super::raw::Executable;

/// What all routines of one executable share.
struct Unit<'a> {
    code: &'a Code,
    /// The words that the top level left.
    globals: &'a [i128],
    word: Type,
    functions: HashMap<usize, FuncId>,
}

/// Compiles the routine `entry`, and all that it calls, for words of `word_len` bytes.
pub(super) fn compile(
    code: &Code,
    entry: usize,
    globals: &[i128],
    word_len: usize,
) -> Result<Executable, String> {
    let word = if word_len == size_of::<i64>() { types::I64 } else { types::I128 };
    let mut module = JITModule::new(JITBuilder::with_isa(host(word)?, default_libcall_names()));
    let (mut unit, mut order) =
        (Unit { code, globals, word, functions: HashMap::default() }, Vec::new());
    let mut pending = vec![entry];
    while let Some(index) = pending.pop() {
        if let Entry::Vacant(function) = unit.functions.entry(index) {
            let signature = if index == entry {
                boundary_signature(&module)
            } else {
                signature_of(&code.routines[index], word)
            };
            function.insert(
                module.declare_anonymous_function(&signature).map_err(|error| error.to_string())?,
            );
            order.push((index, signature));
            pending.extend(code.routines[index].callees());
        }
    }
    let (mut context, mut builder_context) = (module.make_context(), FunctionBuilderContext::new());
    for (index, signature) in order {
        context.func.signature = signature;
        routine::translate(
            &unit,
            &code.routines[index],
            index == entry,
            &mut module,
            &mut context.func,
            &mut builder_context,
        )?;
        module
            .define_function(unit.functions[&index], &mut context)
            .map_err(|error| format!("{error:?}"))?;
        module.clear_context(&mut context);
    }
    module.finalize_definitions().map_err(|error| error.to_string())?;
    Ok(Executable::new(module, unit.functions[&entry], word_len))
}

fn host(word: Type) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    for (name, value) in [
        // The optimiser makes operations on 128 bits, such as `smax`, that it cannot then compile.
        ("opt_level", if word == types::I64 { "speed" } else { "none" }),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_multi_ret_implicit_sret", "true"),
        ("enable_llvm_abi_extensions", "true"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
        ("use_colocated_libcalls", "false"),
        ("is_pic", "false"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let isa = cranelift_native::builder()?
        .finish(settings::Flags::new(flags))
        .map_err(|error| error.to_string())?;
    if isa.pointer_type() == types::I64 { Ok(isa) } else { Err("it needs a 64-bit CPU".into()) }
}

/// Of an entry point, and of a function of the runtime: the context in, and whether it succeeded
/// out.
fn boundary_signature(module: &JITModule) -> Signature {
    Signature {
        params: vec![AbiParam::new(types::I64)],
        returns: vec![AbiParam::new(types::I8)],
        call_conv: module.isa().default_call_conv(),
    }
}

/// The context, the fuel and the depth come before the arguments. The fuel that is left comes
/// before the results, and is negative after a failure.
fn signature_of(routine: &Routine, word: Type) -> Signature {
    let list = |leading, words| {
        [vec![AbiParam::new(types::I64); leading], vec![AbiParam::new(word); words]].concat()
    };
    Signature {
        params: list(3, routine.parameters.len()),
        returns: list(1, routine.results),
        call_conv: CallConv::Tail,
    }
}
