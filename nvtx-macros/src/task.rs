//! `nvtx_task!`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, LitStr, Result, Token};

use crate::args::{Args, Target};
use crate::async_fn::{walk_block, with_outer_type};
use crate::body::{Context, Flow, Walker};
use crate::closure::Closure;
use crate::color::Color;
use crate::function::after;
use crate::future_tail;
use crate::parameters::Rebinding;
use crate::site::{OFF, Site, Values};
use crate::syntax::is_async_block;
use crate::tokens::{self, local};
use crate::value::Name;

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream<'_>| {
        Ok((input.parse()?, Args::parse(input, Target::Task)?, parse_job(input)?))
    };
    let (context, mut args, job) = parse.parse2(input)?;
    args.name.get_or_insert_with(|| Name::Text("task".into()));
    args.color.get_or_insert(Color::Inherit);

    let task = Task { site: Site::new(&args), context };
    Ok(match Closure::recognize(&job) {
        Some(closure) if OFF => task.unwrapped_closure(&closure),
        Some(closure) if closure.is_async => task.async_closure(closure),
        Some(closure) => task.closure_of_future(&closure).unwrap_or_else(|| task.closure(closure)),
        None if OFF => task.unwrapped(&job),
        None if is_async_block(&job) => task.async_block(&job),
        None => task.expression(job),
    })
}

fn parse_job(input: ParseStream<'_>) -> Result<Vec<TokenTree>> {
    if input.is_empty() {
        return Err(Error::new(Span::call_site(), "expected a closure or a future to wrap"));
    }
    if input.peek(LitStr) {
        return Err(input.error("a task's name has a key: `nvtx_task!(name = \"…\", job)`"));
    }
    // The compiler explains a job that does not parse better than we could.
    if input.fork().parse::<Expr>().is_err() {
        return Ok(tokens::split(input.parse()?));
    }
    let (_, job) = tokens::with_tokens(input, Expr::parse)?;
    input.parse::<Option<Token![,]>>()?;
    if !input.is_empty() {
        return Err(input.error("the job comes last: `nvtx_task!(name = \"…\", job)`"));
    }
    Ok(tokens::unwrap_fragment(job))
}

struct Task<'a> {
    site: Site<'a>,
    context: Context,
}

impl Task<'_> {
    /// An expression for the call that the source around the task hands on, if any.
    fn written_in(&self) -> TokenStream {
        // `&*` makes a closure around this capture the token itself, and not borrow the variable.
        self.site.option(self.context.call.as_ref().map(|call| quote!(&*#call)))
    }

    /// An expression that submits a future, and gives its tracker.
    fn track(&self, values: Values) -> TokenStream {
        let (private, prepare) = (&self.site.private, self.prepare(values));
        quote!(#private::Prepared::submit_future(#prepare))
    }

    /// An expression for the runtime's `Option<Prepared>`, which has evaluated `values`.
    fn prepare(&self, values: Values) -> TokenStream {
        let site = &self.site;
        let (private, reference, constant) = (&site.private, site.reference(), site.constant());
        let written_in = self.written_in();
        let prepared = quote!(#private::Site::prepare(#reference, #constant, #written_in));
        if values.is_empty() {
            prepared
        } else {
            site.call(&prepared, &quote!(carry), values, &quote!())
        }
    }

    /// The values to evaluate where the job is wrapped, and those that need a run's parameters.
    fn split_values(&self, closure: &Closure) -> (Values, Values) {
        let parameters = closure.variables();
        let (args, mut at_wrap) = (self.site.args, self.site.values());
        let at_run = Values {
            payload: at_wrap
                .payload
                .take_if(|_| parameters.iter().any(|name| args.payload_reads(name))),
            label: at_wrap.label.take_if(|_| parameters.iter().any(|name| args.name_reads(name))),
        };
        (at_wrap, at_run)
    }

    /// The statements that put what `prepared` carries into tokens, and all the values of a run.
    fn carry(&self, at_wrap: &Values, mut at_run: Values) -> (TokenStream, Values) {
        let (private, prepared, mut carry) = (&self.site.private, local("prepared"), quote!());
        if at_wrap.payload.is_some() {
            let token = local("payload");
            carry.extend(quote!(let #token = #private::Prepared::payload(#prepared);));
            at_run.payload = Some(quote!(#token.get()));
        }
        if at_wrap.label.is_some() {
            let token = local("name");
            carry.extend(quote!(let #token = #private::Prepared::name(#prepared);));
            at_run.label = Some(quote!(#private::Label::Registered(#token.get())));
        }
        (carry, at_run)
    }

    /// The statements of [`Self::carry`], and the one that begins a run.
    fn carry_and_run(&self, at_wrap: &Values, at_run: Values) -> (TokenStream, TokenStream) {
        let (carry, at_run) = self.carry(at_wrap, at_run);
        let (job, guard) = (local("job"), local("guard"));
        let run = self.site.call(&quote!(#job.get()), &quote!(run), at_run, &quote!());
        (carry, quote!(let #guard = #run;))
    }

    fn closure(&self, mut closure: Closure) -> TokenStream {
        let (private, prepared, job) = (&self.site.private, local("prepared"), local("job"));
        let (at_wrap, at_run) = self.split_values(&closure);
        let (carry, run) = self.carry_and_run(&at_wrap, at_run);
        let prepare = self.prepare(at_wrap);

        let mut walker = Walker::new();
        walker.tokens(&mut closure.body, Flow::Sync);
        let call = walker.binding(&quote!(#private::CallToken::current()));
        let closure = closure.with_body(after(&quote!(#run #call), &closure.body_as_tail()));
        quote!({
            let #prepared = #prepare;
            #carry
            let #job = #private::Prepared::submit_closure(#prepared);
            #closure
        })
    }

    fn async_block(&self, block: &[TokenTree]) -> TokenStream {
        let mut walker = Walker::new();
        let future = walk_block(&mut walker, block);
        self.future(&self.track(self.site.values()), &walker, &future)
    }

    fn future(&self, track: &TokenStream, walker: &Walker, future: &TokenStream) -> TokenStream {
        let (private, tracker) = (&self.site.private, local("tracker"));
        let call = walker.binding(&quote!(#private::Tracker::token(&#tracker)));
        quote!({
            let #tracker = #track;
            #call
            #private::Instrumented::new(#tracker, #future)
        })
    }

    /// For a closure whose futures are each a task of the call in which it was wrapped: the statements
    /// before it, and the task and values with which it wraps a future.
    fn per_future(&self, closure: &Closure) -> (TokenStream, Self, Values) {
        let (private, outer) = (&self.site.private, local("outer"));
        let written_in = self.written_in();
        let (at_wrap, at_run) = self.split_values(closure);
        let (carry, at_run) = self.carry(&at_wrap, at_run);
        let prepare = (!at_wrap.is_empty()).then(|| {
            let (prepared, prepare) = (local("prepared"), self.prepare(at_wrap));
            quote!(let #prepared = #prepare;)
        });
        let before = quote! {
            #prepare
            #carry
            let #outer = #private::CallToken::innermost(#written_in);
        };
        let context = Context { call: Some(outer), flow: Flow::Tracked };
        (before, Task { site: Site::new(self.site.args), context }, at_run)
    }

    fn async_closure(&self, mut closure: Closure) -> TokenStream {
        let (before, inner, at_run) = self.per_future(&closure);
        let mut rebinding = Rebinding::new(&self.site, inner.track(at_run));
        closure.move_parameters(&mut rebinding);
        let Rebinding { track, inside, .. } = rebinding;
        let mut walker = Walker::new();
        walker.tokens(&mut closure.body, Flow::Tracked);
        let (declare_type, body) = with_outer_type(&self.site, &inside, &closure.body_as_tail());
        // Not `move`, which would take what the closure only borrows.
        let future = self.future(&track, &walker, &quote!(async { #body }));
        let closure = closure.with_body(quote!(#declare_type #future.await));
        quote!({ #before #closure })
    }

    /// `None` unless the closure ends in an async block, such as `|x| async move {…}`.
    fn closure_of_future(&self, closure: &Closure) -> Option<TokenStream> {
        let (before, inner, at_run) = self.per_future(closure);
        let track = inner.track(at_run);
        let statements = future_tail::expand(&self.site, &track, &closure.body_as_block())?;
        let closure = closure.with_body(statements);
        Some(quote!({ #before #closure }))
    }

    /// The runtime's `job` module explains this.
    fn expression(&self, mut expression: Vec<TokenTree>) -> TokenStream {
        let private = &self.site.private;
        let [prepared, value, chooser, job] = ["prepared", "value", "chooser", "job"].map(local);
        let (carry, run) = self.carry_and_run(&self.site.values(), Values::default());
        let prepare = self.prepare(self.site.values());
        let span = Span::mixed_site().located_at(expression[0].span());
        let located = Ident::new(&value.to_string(), span);
        let submit = quote_spanned!(span=> .nvtx_job_kind().submit(#prepared, #located));
        Walker::handing_on(self.context.call.clone()).tokens(&mut expression, self.context.flow);
        let expression = tokens::join(&expression);
        // Not in a block, so that the expression's temporaries live as long as they did.
        quote!(match ({ let #prepared = #prepare; #prepared }, #expression) {
            (#prepared, #value) => {
                use #private::{IsClosure as _, IsFuture as _, IsNeither as _};
                #carry
                let (#chooser, mut #value, #job) = (&&#private::Probe::of(&#value)) #submit;
                #chooser.choose(move || { #run #value() })
            }
        })
    }

    fn unwrapped(&self, job: &[TokenTree]) -> TokenStream {
        let (check, job) = (self.site.check(self.site.values()), tokens::join(job));
        quote!(({ #check }, #job).1)
    }

    fn unwrapped_closure(&self, closure: &Closure) -> TokenStream {
        let (at_wrap, at_run) = self.split_values(closure);
        let check = self.site.check(at_wrap);
        let closure = closure.with_body(after(&self.site.check(at_run), &closure.body_as_tail()));
        quote!({ #check #closure })
    }
}
