//! What Open MPI's exported variables tell of the components that it has chosen. They are constant
//! after `MPI_Init`, and absent from other libraries. `MPI_T` tells less, and takes 200 ms to start.

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    iter, mem, ptr,
};

use crate::{os::process::symbol, sys};

/// How `mca_base_component_2_1_0_t` of `opal/mca/mca.h` begins.
#[repr(C)]
struct Component {
    version: [i32; 3],
    project: [u8; 16],
    project_version: [i32; 3],
    framework: [u8; 32],
    framework_version: [i32; 3],
    name: [u8; 64],
}

impl Component {
    fn name(&self) -> Option<String> {
        (self.version[..2] == [2, 1]).then(|| sys::text(&self.name))
    }
}

/// The layer that carries messages: `ob1`, `ucx` or `cm`.
pub fn pml() -> Option<String> {
    // SAFETY: the variable is a component, which starts with the version of its layout.
    unsafe { symbol(c"mca_pml_base_selected_component").cast::<Component>().as_ref() }?.name()
}

/// The network below `cm`, such as `ofi` or `psm2`.
pub fn mtl() -> Option<String> {
    let chosen = symbol(c"ompi_mtl_base_selected_component").cast::<*const Component>();
    // SAFETY: the variable is null or points to a component.
    unsafe { chosen.as_ref()?.as_ref() }?.name()
}

/// The transports below `ob1`, such as `self`, `sm` and `tcp`.
pub fn btls() -> Option<Vec<String>> {
    #[repr(C)]
    struct Object {
        class: *const c_void,
        references: i32,
    }
    #[repr(C)]
    struct Link {
        object: Object,
        next: *const Selected,
        previous: *const Selected,
        is_free: i32,
    }
    /// `opal_list_t` of `opal/class/opal_list.h`, a ring through its sentinel.
    #[repr(C)]
    struct List {
        object: Object,
        sentinel: Link,
        length: usize,
    }
    /// `mca_btl_base_selected_module_t` of `opal/mca/btl/base/base.h`.
    #[repr(C)]
    struct Selected {
        link: Link,
        component: *const Component,
    }
    // SAFETY: the variable is such a list, of so many modules. A build for debugging has another
    // layout, in which objects do not start with their class.
    unsafe {
        let list = symbol(c"mca_btl_base_modules_initialized").cast::<List>().as_ref();
        let list = list.filter(|it| it.object.class == symbol(c"opal_list_t_class"))?;
        let modules = iter::successors(Some(list.sentinel.next), |&it| Some((*it).link.next));
        modules.take(list.length).map(|it| (*it).component.as_ref()?.name()).collect()
    }
}

/// The value of a parameter of type `int`, unless its component is absent or has been closed.
pub fn integer(name: &CStr) -> Option<c_int> {
    type Find = Option<unsafe extern "C" fn(*const c_char, &mut c_int) -> c_int>;
    type Get =
        Option<unsafe extern "C" fn(c_int, &mut *const c_int, *mut c_void, *mut c_void) -> c_int>;
    let (mut index, mut value) = (0, ptr::null());
    // SAFETY: these are the signatures in `opal/mca/base/mca_base_var.h`.
    unsafe {
        let find = mem::transmute::<*const c_void, Find>(symbol(c"mca_base_var_find_by_name"))?;
        let get = mem::transmute::<*const c_void, Get>(symbol(c"mca_base_var_get_value"))?;
        let is_found = find(name.as_ptr(), &mut index) == 0
            && get(index, &mut value, ptr::null_mut(), ptr::null_mut()) == 0;
        is_found.then(|| value.as_ref().copied())?
    }
}
