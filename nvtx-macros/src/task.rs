//! `nvtx_task!`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Expr, LitStr, Result, Token};

use crate::args::{Args, Target};
use crate::block::{after, with_outer_type};
use crate::body::{CALL_VARIABLE, Context, Flow, Walker};
use crate::carried::Split;
use crate::closure::Closure;
use crate::color::Color;
use crate::future_tail::{self, Tail};
use crate::parameters::Rebinding;
use crate::site::{OFF, Site, Values};
use crate::syntax::is_async_block;
use crate::tokens::{self, local};
use crate::value::Name;
use crate::{async_fn, awaits, fragment, returned};

pub(crate) fn expand(input: TokenStream) -> Result<TokenStream> {
    let parse = |input: ParseStream<'_>| {
        Ok((input.parse()?, Args::parse(input, Target::Task)?, parse_job(input)?))
    };
    let (context, mut args, job) = parse.parse2(input)?;
    args.name.get_or_insert_with(|| Name::Text("task".into()));
    args.color.get_or_insert(Color::Inherit);

    let closure = Closure::recognize(&job);
    let is_written = closure.is_some() || is_async_block(&job);
    let site = Site::around(&args, fragment::join(&job));
    if let Some(record) = site.recorded_at.filter(|_| !is_written) {
        let message = "a task takes late values only if its job is a closure or an async block that is \
                       written in place: `nvtx_task!(async move { … })`";
        return Err(Error::new(record, message));
    }
    let task = Task { site, context };
    let Some(closure) = closure else {
        return Ok(if OFF {
            task.unwrapped(&job)
        } else if is_written {
            task.async_block(&job)
        } else {
            task.expression(job)
        });
    };
    Ok(match Tail::of(&closure.body_as_block()).filter(|_| args.sync.is_none()) {
        _ if OFF => task.unwrapped_closure(&closure),
        _ if closure.is_async => task.async_closure(closure),
        Some(tail) if tail.is_bare() || !tail.returns_early() => {
            task.closure_of_block(&closure, tail)
        }
        Some(_) => task.closure_of_boxes(closure),
        None => task.closure(closure),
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
        let private = &self.site.private;
        if self.context.flow == Flow::Unknown {
            return quote!(#private::WrittenIn::call(option_env!(#CALL_VARIABLE)));
        }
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
            site.if_attached(&site.call(&prepared, &quote!(carry), values, &quote!()))
        }
    }

    /// The statements that begin a run.
    fn run(&self, values: Values) -> TokenStream {
        let (private, job, guard) = (&self.site.private, local("job"), local("guard"));
        let is_plain = values.is_empty();
        let mut run = self.site.call(&quote!(#job.get()), &quote!(run), values, &quote!());
        if !is_plain {
            run = quote!(if #job.get().is_some() { #private::out_of_line(|| #run) } else { #private::None });
        }
        self.site.recordable(&quote!(let #guard = #run;))
    }

    fn closure(&self, mut closure: Closure) -> TokenStream {
        let (private, prepared, job) = (&self.site.private, local("prepared"), local("job"));
        let Split { at_wrap, carry, at_run, .. } = Split::new(&self.site, &closure.variables());
        let (prepare, run) = (self.prepare(at_wrap), self.run(at_run));
        let refusal = returned::refuse_future_of_closure(&self.site, &closure.body);

        let mut walker = Walker::new(&self.site);
        walker.tokens(&mut closure.body, Flow::Sync);
        // An unseen task in it would take the call that a closure around this one offers.
        let offer = self.site.args.opens_call().then(|| walker.offer(&closure.body));
        let (offer, call) =
            (offer.flatten(), walker.binding(&quote!(#private::CallToken::current())));
        let closure =
            closure.with_body(after(&quote!(#refusal #run #call #offer), &closure.body_as_tail()));
        quote!({
            let #prepared = #prepare;
            #carry
            let #job = #private::Prepared::submit_closure(#prepared);
            #closure
        })
    }

    fn async_block(&self, block: &[TokenTree]) -> TokenStream {
        let (private, tracker, mut walker) =
            (&self.site.private, local("tracker"), Walker::new(&self.site));
        let (future, track) = (walker.wrapped_block(block), self.track(self.site.values()));
        let track = self.site.recordable(&quote!(let #tracker = #track;));
        let call = walker.binding(&quote!(#private::Tracker::token(&#tracker)));
        quote!({
            #track
            #call
            #private::Instrumented::new(#tracker, #private::Unchecked, #future)
        })
    }

    /// For a closure whose futures are each a task of the call in which it was wrapped: the statements
    /// before it, and the expression in it that gives a future's tracker.
    fn per_future(&self, closure: &Closure) -> (TokenStream, TokenStream) {
        let (private, outer) = (&self.site.private, local("outer"));
        let written_in = self.written_in();
        let Split { at_wrap, carry, at_run, .. } = Split::new(&self.site, &closure.variables());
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
        (before, Task { site: self.site.clone(), context }.track(at_run))
    }

    fn async_closure(&self, mut closure: Closure) -> TokenStream {
        let (site, (before, track)) = (&self.site, self.per_future(&closure));
        let (private, mut walker) = (&site.private, Walker::new(site));
        walker.tokens(&mut closure.body, Flow::Tracked);
        let call = walker.binding(&quote!(#private::CallToken::current()));
        let statements = if let Some(wrapped) = awaits::wrap(private, &closure.body) {
            closure.body = wrapped;
            let begin = site.recordable(&async_fn::begin(site, &track));
            after(&quote!(#begin #call), &closure.body_as_tail())
        } else {
            let mut rebinding = Rebinding::new(site, track);
            closure.move_parameters(&mut rebinding);
            let Rebinding { track, inside, .. } = rebinding;
            let (declare_type, body) =
                with_outer_type(private, &quote!(#inside #call), &closure.body_as_tail());
            // Not `move`, which would take what the closure only borrows.
            let awaited =
                async_fn::await_inner(site, &quote!(), &track, &quote!(async { #body }), false);
            quote!(#declare_type #awaited)
        };
        let closure = closure.with_body(statements);
        quote!({ #before #closure })
    }

    /// A closure that ends in an async block, such as `|x| async move {…}`.
    fn closure_of_block(&self, closure: &Closure, tail: Tail) -> TokenStream {
        let (before, track) = self.per_future(closure);
        let closure = closure.with_body(future_tail::expand(
            &self.site,
            &track,
            tail,
            &self.site.result_check(false),
        ));
        quote!({ #before #closure })
    }

    /// A closure that ends in a boxed async block, and may return another future before that.
    fn closure_of_boxes(&self, mut closure: Closure) -> TokenStream {
        let (site, (before, track)) = (&self.site, self.per_future(&closure));
        let (private, mut walker, place) =
            (&site.private, Walker::new(site), closure.body[0].span());
        walker.tokens(&mut closure.body, Flow::Sync);
        let mut rebinding = Rebinding::new(site, track);
        closure.move_parameters(&mut rebinding);
        let (declare_type, body) =
            with_outer_type(private, &rebinding.inside, &closure.body_as_tail());
        let run = quote!(#private::run_once(|| { #body }));
        let wrap = returned::wrap(site, &rebinding.track, &walker, &run, Some(place), false);
        let closure = closure.with_body(quote!(#declare_type #wrap));
        quote!({ #before #closure })
    }

    /// The runtime's `task::held` module explains this.
    fn expression(&self, mut expression: Vec<TokenTree>) -> TokenStream {
        let private = &self.site.private;
        let [prepared, value, chooser, job] = ["prepared", "value", "chooser", "job"].map(local);
        let Split { at_wrap, carry, at_run, .. } = Split::new(&self.site, &[]);
        let (prepare, run) = (self.prepare(at_wrap), self.run(at_run));
        let span = Span::mixed_site().located_at(expression[0].span());
        let located = Ident::new(&value.to_string(), span);
        let submit = quote_spanned!(span=> .nvtx_job_kind().submit(#prepared, #located));
        let refusal = returned::refuse_future_of_closure(&self.site, &expression[..1]);
        Walker::handing_on(&self.site, self.context.call.clone())
            .tokens(&mut expression, self.context.flow);
        let expression = fragment::join(&expression);
        // Not in a block, so that the expression's temporaries live as long as they did.
        quote!(match ({ let #prepared = #prepare; #prepared }, #expression) {
            (#prepared, #value) => {
                use #private::{IsClosure as _, IsFuture as _, IsNeither as _};
                #carry
                let (#chooser, mut #value, #job) = (&&#private::Probe::of(&#value)) #submit;
                #chooser.choose(move || { #refusal #run #value() })
            }
        })
    }

    fn unwrapped(&self, job: &[TokenTree]) -> TokenStream {
        let (check, job) = (self.site.check(self.site.values()), fragment::join(job));
        quote!(({ #check }, #job).1)
    }

    fn unwrapped_closure(&self, closure: &Closure) -> TokenStream {
        let Split { at_wrap, of_parameters, .. } = Split::new(&self.site, &closure.variables());
        let check = self.site.check(at_wrap);
        let closure =
            closure.with_body(after(&self.site.check(of_parameters), &closure.body_as_tail()));
        quote!({ #check #closure })
    }
}
