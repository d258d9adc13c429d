use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker};
use yew::prelude::*;

use super::opening::rehearsed_answer;
use super::{Request, message};
use crate::Shared;

#[wasm_bindgen]
extern "C" {
    /// The address of the worker's script, from `web/ts/page.ts`.
    #[wasm_bindgen(thread_local_v2, js_name = workerScript)]
    static WORKER_SCRIPT: String;
}

/// How long unwanted work may go on. Restarting costs a reload of the source, so short work is left to end.
const PATIENCE_MILLISECONDS: u32 = 700;

type Reply = Cell<Option<Box<dyn FnOnce(Result<JsValue, String>)>>>;

/// A worker and its queue. The worker starts when first needed, and again after it dies.
#[derive(Clone, PartialEq)]
pub struct Client(Shared<Rc<RefCell<Queue>>>);

/// A request that has been made. Dropping it cancels the request.
#[must_use]
pub struct Pending {
    reply: Option<Rc<Reply>>,
    client: Client,
}

#[derive(Clone)]
struct Job {
    name: &'static str,
    lasting: bool,
    is_brief: bool,
    /// Made only when it is sent: most keystrokes in a large text are overtaken before that.
    message: Rc<dyn Fn() -> Array>,
    /// `None` for a lasting request that is only being repeated.
    reply: Option<Weak<Reply>>,
}

impl Job {
    fn is_wanted(&self) -> bool {
        self.reply
            .as_ref()
            .is_none_or(|reply| reply.strong_count() > 0)
    }

    /// One of a kind runs at a time, so that an answer is never remembered in place of a newer one.
    fn lets_follow(&self, next: &Job) -> bool {
        self.is_brief && self.name != next.name
    }

    fn finish(self, result: Result<JsValue, String>) {
        if let Some(reply) = self.reply.and_then(|reply| reply.upgrade()?.take()) {
            reply(result);
        }
    }
}

#[derive(Default)]
struct Queue {
    /// Whether the page's own answers still hold: it has changed nothing that they depend on.
    is_rehearsed: bool,
    thread: Option<Thread>,
    waiting: VecDeque<Job>,
    /// Sent and not yet answered, oldest first.
    running: VecDeque<Job>,
    /// The last lasting request of each kind that the worker answered.
    lasting: Vec<Job>,
    impatience: Option<Timeout>,
}

impl Queue {
    fn remember(&mut self, answered: &Job) {
        if answered.lasting {
            self.lasting.retain(|earlier| earlier.name != answered.name);
            self.lasting.push(Job {
                reply: None,
                ..answered.clone()
            });
        }
    }

    /// Ends the worker, and gives the request that it was working on. Those behind it wait again.
    fn stop(&mut self) -> Option<Job> {
        (self.thread, self.impatience) = (None, None);
        let current = self.running.pop_front();
        while let Some(job) = self.running.pop_back() {
            self.waiting.push_front(job);
        }
        current
    }
}

struct Thread {
    worker: Worker,
    is_ready: bool,
    _listeners: [EventListener; 2],
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

impl Client {
    /// With `is_rehearsed`, the first example's questions are answered without the worker.
    pub fn new(is_rehearsed: bool) -> Client {
        Client(Shared::new(Rc::new(RefCell::new(Queue {
            is_rehearsed,
            ..Queue::default()
        }))))
    }

    /// Requests are answered in order. The error is a sentence that says why the worker could not.
    pub fn ask<R: Request>(
        &self,
        request: R,
        on_answer: impl FnOnce(Result<R::Answer, String>) + 'static,
    ) -> Pending {
        let decode =
            |answer| serde_wasm_bindgen::from_value(answer).map_err(|error| error.to_string());
        let reply: Rc<Reply> = Rc::new(Cell::new(Some(Box::new(move |result| {
            on_answer(result.and_then(decode))
        }))));

        let job = Job {
            name: R::NAME,
            lasting: R::LASTING,
            is_brief: request.is_brief(),
            message: Rc::new(move || message(&request)),
            reply: Some(Rc::downgrade(&reply)),
        };
        self.submit(job);
        Pending {
            reply: Some(reply),
            client: self.clone(),
        }
    }

    fn submit(&self, job: Job) {
        let mut queue = self.0.borrow_mut();
        // Only the first text can be the rehearsed one, and looking up a large one would take long.
        queue.is_rehearsed &= !job.lasting || queue.lasting.is_empty();
        let is_rehearsed = queue.is_rehearsed;
        if let Some(answer) = is_rehearsed
            .then(|| rehearsed_answer(&(job.message)()))
            .flatten()
        {
            queue.remember(&job);
            drop(queue);
            return job.finish(Ok(answer));
        }
        queue.is_rehearsed &= !job.lasting;
        queue.waiting.push_back(job);
        drop(queue);
        self.pump();
    }

    /// Sends what the worker is free for. What still waits here can be cancelled at no cost.
    fn pump(&self) {
        let queue = &mut *self.0.borrow_mut();
        queue.waiting.retain(Job::is_wanted);
        if queue.thread.is_none() && !queue.waiting.is_empty() {
            queue.thread = Some(self.start());
        }
        while let Some(thread) = queue.thread.as_ref().filter(|thread| thread.is_ready)
            && let Some(job) = queue
                .waiting
                .pop_front_if(|next| queue.running.iter().all(|job| job.lets_follow(next)))
        {
            thread.worker.post_message(&(job.message)()).unwrap_throw();
            // If the worker dies of this request, the next one must not answer from the one before.
            queue
                .lasting
                .retain(|earlier| earlier.name != job.name || job.reply.is_none());
            queue.running.push_back(job);
        }
        self.limit_unwanted_work(queue);
    }

    fn limit_unwanted_work(&self, queue: &mut Queue) {
        if queue.impatience.is_none() && queue.running.front().is_some_and(|job| !job.is_wanted()) {
            let restart = self.weakly(Client::restart);
            queue.impatience = Some(Timeout::new(PATIENCE_MILLISECONDS, move || restart(&())));
        }
    }

    /// Calls `handle` for as long as someone else keeps the client.
    fn weakly<T>(&self, handle: fn(&Client, &T)) -> impl Fn(&T) + use<T> {
        let queue = Rc::downgrade(&self.0);
        move |argument| {
            queue
                .upgrade()
                .into_iter()
                .for_each(|queue| handle(&Client(Shared::new(queue)), argument))
        }
    }

    fn start(&self) -> Thread {
        let worker = WORKER_SCRIPT
            .with(|script| Worker::new(script))
            .expect_throw("the worker's address is valid");
        let _listeners = [
            EventListener::new(&worker, "message", self.weakly(Client::receive)),
            EventListener::new(&worker, "error", self.weakly(Client::bury)),
        ];
        Thread {
            worker,
            is_ready: false,
            _listeners,
        }
    }

    fn receive(&self, event: &Event) {
        let finished = {
            let queue = &mut *self.0.borrow_mut();
            queue.impatience = None;
            if let Some(thread) = queue.thread.as_mut().filter(|thread| !thread.is_ready) {
                thread.is_ready = true;
                for job in &queue.lasting {
                    queue.waiting.push_front(job.clone());
                }
            }
            let finished = queue.running.pop_front();
            finished.iter().for_each(|job| queue.remember(job));
            finished
        };
        // The worker takes up the next request while this answer is decoded.
        self.pump();
        finished
            .into_iter()
            .for_each(|job| job.finish(Ok(event.unchecked_ref::<MessageEvent>().data())));
    }

    /// Fails the request that killed the worker, or all of them if it could not start.
    fn bury(&self, event: &Event) {
        let detail = event
            .dyn_ref::<ErrorEvent>()
            .map(|event| format!(" {}", event.message()))
            .unwrap_or_default();
        let (reason, failed): (_, Vec<Job>) = {
            let queue = &mut *self.0.borrow_mut();
            match queue.stop() {
                Some(job) if job.reply.is_some() => {
                    ("The worker stopped, and has been restarted.", vec![job])
                }
                _ => (
                    "The worker could not start.",
                    queue.waiting.drain(..).collect(),
                ),
            }
        };
        self.pump();
        failed
            .into_iter()
            .for_each(|job| job.finish(Err(format!("{reason} Your text is safe.{detail}"))));
    }

    fn restart(&self, (): &()) {
        self.0.borrow_mut().stop();
        self.pump();
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.reply = None;
        self.client
            .limit_unwanted_work(&mut self.client.0.borrow_mut());
    }
}

/// Makes a request whenever `deps` changes, and cancels the one before it. The request is made
/// while rendering, so the worker starts before the page is updated, and a parent's comes first.
#[hook]
pub fn use_request<D, R, Make, Done>(client: &Client, deps: D, make: Make, on_answer: Done)
where
    D: PartialEq + 'static,
    R: Request,
    Make: FnOnce(&D) -> Option<R>,
    Done: FnOnce(Result<R::Answer, String>) + 'static,
{
    use_memo((client.clone(), deps), |(_, deps)| {
        make(deps).map(|request| client.ask(request, on_answer))
    });
}
