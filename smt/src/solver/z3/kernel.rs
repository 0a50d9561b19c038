//! Z3's incremental solver, through the C API.
//!
//! The `z3` crate can only interrupt a whole context, which corrupts the next answer if no check was running, and it
//! does not report a failed assertion. Interrupting one solver leaves the context sound, but not that solver: resumed,
//! it has answered `sat` wrongly. So a stopped kernel is never used again.

use std::ffi::{CStr, CString, c_char};
use std::time::Duration;

use z3::Context;
use z3::ast::{Ast, Bool, Dynamic};
use z3_sys::*;

use super::watcher::Watcher;
use crate::solver::backend::Refusal;
use crate::{Answer, Interrupt};

/// A solver in this thread's context, with the model of its last check.
///
/// Every call below passes the context, which `self` keeps alive, and objects that `self` or the caller holds a
/// reference to.
pub(super) struct Kernel {
    context: Context,
    solver: Z3_solver,
    model: Option<Z3_model>,
    watcher: Watcher,
}

struct Handle(Z3_context, Z3_solver);

// SAFETY: the handle is only used for `Z3_solver_interrupt`, which is meant to be called from another thread.
unsafe impl Send for Handle {}

impl Handle {
    fn interrupt(&self) {
        // SAFETY: the watcher only calls this during a check, when the solver is alive.
        unsafe { Z3_solver_interrupt(self.0, self.1) }
    }
}

impl Kernel {
    pub fn new(interrupt: Interrupt) -> Kernel {
        let context = Context::thread_local();
        // SAFETY: the context is alive, and the solver is counted before any other call.
        let solver = unsafe {
            let solver = Z3_mk_simple_solver(context.get_z3_context()).expect("Z3 is out of memory");
            Z3_solver_inc_ref(context.get_z3_context(), solver);
            solver
        };
        let handle = Handle(context.get_z3_context(), solver);
        let watcher = Watcher::new(interrupt, move || handle.interrupt());
        Kernel { context, solver, model: None, watcher }
    }

    pub fn set(&self, name: &str, value: u32) -> Result<(), Refusal> {
        self.set_with(name, |context, params, name| {
            // SAFETY: `set_with` holds all three.
            unsafe { Z3_params_set_uint(context, params, name, value) }
        })
    }

    pub fn disable(&self, name: &str) -> Result<(), Refusal> {
        self.set_with(name, |context, params, name| {
            // SAFETY: `set_with` holds all three.
            unsafe { Z3_params_set_bool(context, params, name, false) }
        })
    }

    fn set_with(&self, name: &str, set: impl FnOnce(Z3_context, Z3_params, Z3_symbol)) -> Result<(), Refusal> {
        let (context, name) = (self.raw(), CString::new(name).expect("a parameter's name has no NUL"));
        // SAFETY: see the type; the parameters are counted while they are in use.
        unsafe {
            let params = Z3_mk_params(context).expect("Z3 is out of memory");
            Z3_params_inc_ref(context, params);
            set(context, params, Z3_mk_string_symbol(context, name.as_ptr()).expect("Z3 is out of memory"));
            Z3_solver_set_params(context, self.solver, params);
            let outcome = self.outcome();
            Z3_params_dec_ref(context, params);
            outcome
        }
    }

    pub fn assert(&self, formula: &Dynamic) -> Result<(), Refusal> {
        // SAFETY: see the type.
        unsafe { Z3_solver_assert(self.raw(), self.solver, formula.get_z3_ast()) };
        self.outcome()
    }

    /// Stops on an interrupt, or after `patience`.
    pub fn check(&mut self, assumptions: &[Dynamic], patience: Duration) -> Result<Answer, Refusal> {
        self.forget_model();
        let assumptions: Vec<_> = assumptions.iter().map(Ast::get_z3_ast).collect();
        // SAFETY: see the type; the length is that of the array.
        let check = || unsafe {
            Z3_solver_check_assumptions(self.raw(), self.solver, assumptions.len() as u32, assumptions.as_ptr())
        };
        let result = self.watcher.watch(patience, check).ok_or(Refusal::Cut)?;
        self.outcome()?;
        Ok(match result {
            Z3_L_TRUE => Answer::Sat,
            Z3_L_FALSE => Answer::Unsat,
            // SAFETY: see the type; the text is copied before the next call.
            _ => Answer::Unknown(format!("Z3 gave up: {}", unsafe {
                text(Z3_solver_get_reason_unknown(self.raw(), self.solver))
            })),
        })
    }

    /// The value of an expression in the model of the last check.
    pub fn evaluate(&mut self, expr: &Dynamic) -> Option<Dynamic> {
        // SAFETY: see the type; the model and the value are counted before any other call.
        unsafe {
            if self.model.is_none() {
                let model = Z3_solver_get_model(self.raw(), self.solver)?;
                Z3_model_inc_ref(self.raw(), model);
                self.model = Some(model);
            }
            let mut value = expr.get_z3_ast();
            Z3_model_eval(self.raw(), self.model?, value, true, &mut value).then(|| Dynamic::wrap(&self.context, value))
        }
    }

    /// The assumptions behind the last check's conflict.
    pub fn core(&self) -> Option<Vec<Bool>> {
        // SAFETY: see the type; the vector is counted while it is read.
        unsafe {
            let core = Z3_solver_get_unsat_core(self.raw(), self.solver)?;
            Z3_ast_vector_inc_ref(self.raw(), core);
            let member = |index| Z3_ast_vector_get(self.raw(), core, index).map(|ast| Bool::wrap(&self.context, ast));
            let members = (0..Z3_ast_vector_size(self.raw(), core)).map(member).collect();
            Z3_ast_vector_dec_ref(self.raw(), core);
            members
        }
    }

    fn raw(&self) -> Z3_context {
        self.context.get_z3_context()
    }

    /// Whether the last call succeeded.
    fn outcome(&self) -> Result<(), Refusal> {
        // SAFETY: see the type; the text is copied before the next call.
        unsafe {
            match Z3_get_error_code(self.raw()) {
                ErrorCode::Ok => Ok(()),
                code => Err(Refusal::Failed(format!("Z3 failed: {}", text(Z3_get_error_msg(self.raw(), code))))),
            }
        }
    }

    fn forget_model(&mut self) {
        if let Some(model) = self.model.take() {
            // SAFETY: gives up the reference that `evaluate` took.
            unsafe { Z3_model_dec_ref(self.raw(), model) }
        }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        self.forget_model();
        // SAFETY: gives up the reference that `new` took.
        unsafe { Z3_solver_dec_ref(self.raw(), self.solver) }
    }
}

/// # Safety
/// `string` must be a live C string.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
