//! The programs of `../programs`, as edition 2021.
#![deny(warnings)]
#![warn(clippy::pedantic, clippy::nursery)]
#![allow(clippy::unused_async, reason = "many programs need only the signature")]

#[macro_use]
#[path = "../harness.rs"]
mod harness;
#[path = "../../support/mod.rs"]
mod support;

// What is allowed here is in the programs' own code.
programs! {
    in "../programs":
    #[allow(clippy::cast_possible_truncation)]
    async_trait_and_boxed_futures,
    #[allow(clippy::semicolon_if_nothing_returned)]
    drop_order_async,
    #[allow(clippy::needless_pass_by_value)]
    drop_order_sync,
    #[allow(clippy::use_self)]
    early_return_and_question_mark,
    #[allow(
        clippy::future_not_send,
        clippy::missing_const_for_fn,
        clippy::semicolon_if_nothing_returned
    )]
    futures_stay_send,
    #[allow(clippy::redundant_closure_for_method_calls, clippy::use_self)]
    generics_and_trait_methods,
    #[allow(
        clippy::future_not_send,
        clippy::missing_const_for_fn,
        clippy::non_minimal_cfg,
        clippy::unused_self
    )]
    impl_block,
    #[allow(clippy::let_and_return, clippy::needless_return, clippy::no_effect_underscore_binding)]
    lints_and_inner_attributes,
    #[allow(
        clippy::duplicate_underscore_argument,
        clippy::missing_const_for_fn,
        clippy::used_underscore_binding
    )]
    name_hygiene,
    #[allow(clippy::redundant_closure_for_method_calls)]
    panics_and_recursion,
    #[allow(
        clippy::boxed_local,
        clippy::cast_possible_truncation,
        clippy::elidable_lifetime_names,
        clippy::needless_lifetimes,
        clippy::needless_pass_by_value,
        clippy::toplevel_ref_arg,
        clippy::trivially_copy_pass_by_ref
    )]
    parameter_patterns_and_receivers,
    payload_expressions,
    #[allow(clippy::elidable_lifetime_names, clippy::needless_return)]
    return_types,
    #[allow(clippy::useless_vec)]
    task_closures,
    #[allow(clippy::borrow_as_ptr)]
    unsafe_extern_and_track_caller,
}
