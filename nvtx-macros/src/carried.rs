//! A wrapped closure's values. One that names a parameter is evaluated at each run. The others are
//! evaluated where the closure is wrapped, and carried to its runs in tokens.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::site::{Site, Values, name_statements};
use crate::tokens::local;

pub(crate) struct Split {
    pub at_wrap: Values,
    /// The statements that put those into tokens, from the variable `prepared`.
    pub carry: TokenStream,
    /// Those that name a parameter.
    pub of_parameters: Values,
    /// All of a run's, carried or not.
    pub at_run: Values,
}

impl Split {
    pub(crate) fn new(site: &Site<'_>, parameters: &[Ident]) -> Self {
        let (args, mut at_wrap) = (site.args, site.values());
        let mut fields = args.given_fields();
        let is_of_run = |_: &mut _| {
            fields.next().is_some_and(|field| parameters.iter().any(|it| field.reads(it)))
        };
        let of_parameters = Values {
            payload: at_wrap
                .payload
                .take_if(|_| parameters.iter().any(|it| args.payload_reads(it))),
            name: at_wrap.name.take_if(|_| parameters.iter().any(|it| args.name_reads(it))),
            fields: at_wrap.fields.extract_if(.., is_of_run).collect(),
            is_keyed: std::mem::take(&mut at_wrap.is_keyed),
        };

        let (private, [prepared, values]) = (&site.private, ["prepared", "values"].map(local));
        let (mut at_run, mut carry) = (of_parameters.clone(), quote!());
        if at_wrap.payload.is_some() {
            let token = local("payload");
            carry.extend(quote!(let #token = #private::Prepared::payload(&#prepared);));
            at_run.payload = Some(quote!(#token.get()));
        }
        let mut carried = |slot: usize| {
            let token = local(&format!("slot{slot}"));
            carry.extend(quote!(let #token = #private::Prepared::slot(&#prepared, #slot);));
            quote!(#token.get())
        };
        if let Some(template) = args.template().filter(|_| at_wrap.name.is_some()) {
            at_run.name = Some(name_statements(template, |slot, placeholder| {
                let (placeholder, value) = (placeholder.value(), carried(slot));
                quote!(#values.carried_variable(#placeholder, #value);)
            }));
        }
        for &(slot, _) in &at_wrap.fields {
            let value = carried(slot);
            at_run.fields.push((slot, quote!(#values.carried_field(#slot, #value);)));
        }
        Self { at_wrap, carry, of_parameters, at_run }
    }
}
