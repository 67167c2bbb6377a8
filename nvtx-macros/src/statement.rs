//! `nvtx_scope!`, `nvtx_mark!`, `nvtx_record!` and `nvtx_counter!`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result, Token};

use crate::args::{Args, Target};
use crate::body::{Context, Flow};
use crate::fields::{self, Field};
use crate::site::{OFF, Site, annotation_variable};
use crate::tokens::{self, local};
use crate::value::Value;

fn parse(input: TokenStream, target: Target) -> Result<(Context, Args)> {
    let parse = |input: ParseStream<'_>| Ok((input.parse()?, Args::parse(input, target)?));
    let (context, args) = parse.parse2(input)?;
    if args.name.is_none() {
        return Err(Error::new(Span::call_site(), "expected a name first, such as \"step\""));
    }
    Ok((context, args))
}

pub(crate) fn scope(input: TokenStream) -> Result<TokenStream> {
    let (context, args) = parse(input, Target::Scope)?;
    if OFF {
        // A `let` here too, so that it is refused in the same places.
        let site = Site::new(&args);
        let check = site.check(site.values());
        return Ok(quote!(let () = #check;));
    }
    // It cannot see whether an `nvtx_record!` follows.
    let site =
        Site { recorded_at: args.fields.as_ref().map(|_| Span::call_site()), ..Site::new(&args) };
    let (private, guard) = (&site.private, local("guard"));
    let (open, token) = match context.flow {
        Flow::Unknown | Flow::Sync => {
            (site.guard(context.flow == Flow::Sync), quote!(#private::CallToken::current()))
        }
        flow => {
            let tracked = (flow == Flow::Tracked).into_token_stream();
            (
                site.if_attached(&site.call_bound(&quote!(async_scope), &tracked)),
                quote!(#private::AsyncScope::token(&#guard)),
            )
        }
    };
    let open = site.recordable(&quote!(let #guard = #open;));
    let annotation = annotation_variable(Span::call_site());
    let no_fields =
        site.recorded_at.is_none().then(|| quote!(let #annotation = #private::NoFields;));
    // The tasks written after it belong to its call rather than the function's.
    let call = context.call.filter(|_| args.opens_call()).map(|call| quote!(let #call = #token;));
    Ok(quote!(#open #no_fields #call))
}

pub(crate) fn mark(input: TokenStream) -> Result<TokenStream> {
    let (_, args) = parse(input, Target::Mark)?;
    let site = Site::new(&args);
    if OFF {
        return Ok(site.check(site.values()));
    }
    let emit = site.open(&quote!(mark), &quote!());
    Ok(quote!({ let _ = #emit; }))
}

pub(crate) fn counter(input: TokenStream) -> Result<TokenStream> {
    let (_, args) = parse(input, Target::Counter)?;
    let site = Site::new(&args);
    let unit = args.unit.clone().unwrap_or_else(|| quote!(""));
    let (private, it, constant) = (&site.private, local("it"), site.constant());
    let (reference, value) = (site.in_static(&quote!(CounterSite), &unit), site.values().payload);
    let sample = site.values_if_attached(&quote!(
        match #private::CounterSite::bind(#reference, #constant) {
            #private::Some(#it) => { #it.sample(#value); #private::Some(()) }
            #private::None => #private::None,
        }
    ));
    Ok(if OFF { quote!(if false { let _ = #sample; }) } else { quote!({ let _ = #sample; }) })
}

pub(crate) fn record(input: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream<'_>| {
        let mut args = Args::default();
        if input.peek(Token![crate]) && input.peek2(Token![=]) {
            input.parse::<Token![crate]>()?;
            input.parse::<Token![=]>()?;
            args.runtime = Some(input.parse::<Value>()?.path()?);
            input.parse::<Option<Token![,]>>()?;
        }
        Ok((args, fields::parse_all(input)?))
    };
    let (args, all) = parse.parse2(input)?;
    let span = check_recorded(&all)?;
    let site = Site::new(&args);
    let (private, values) = (&site.private, local("values"));
    let (payload, fields): (Vec<_>, Vec<_>) = all.iter().partition(|field| field.name == "payload");
    let payload =
        payload.iter().filter_map(|field| field.value.as_ref()).map(|value| site.payload(value));
    let names = fields.iter().map(|field| &field.name);
    let fills = fields.iter().enumerate().map(|(slot, field)| field.fill(slot));
    let annotation = if OFF {
        quote!(#private::Key::token(#private::None))
    } else {
        // The method makes a closure around this capture the token itself, and not borrow the variable.
        let variable = annotation_variable(span);
        tokens::parenthesize(quote!(#variable.token()), span).into()
    };
    let give = quote! {
        static __NVTX_RECORD: #private::Record = #private::Record::new(&[#(#names),*]);
        __NVTX_RECORD.give(#annotation, |#values| { #(#values.payload(#payload);)* #(#fills)* });
    };
    Ok(if OFF { quote!(if false { #give }) } else { quote!({ #give }) })
}

/// Gives the place of the first field.
fn check_recorded(all: &[Field]) -> Result<Span> {
    let Some(first) = all.first() else {
        return Err(Error::new(
            Span::call_site(),
            "expected a field: `nvtx_record!(cached = true)`",
        ));
    };
    if let Some(Field { name, span, .. }) = all.iter().find(|field| field.is_late()) {
        return Err(Error::new(
            *span,
            format!("`{name}` needs its value here; `_` goes in `fields(…)`"),
        ));
    }
    if let Some(field) = all.iter().find(|field| field.name == "payload" && field.has_sigil) {
        return Err(Error::new(field.span, "a payload is a number; give text another name"));
    }
    fields::check_count(all.len(), first.span).map(|()| first.span)
}
