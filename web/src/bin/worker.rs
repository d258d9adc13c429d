//! Answers every request.

use ossa_web::worker::{self, Handler};

const HANDLERS: &[&[Handler]] = &[
    worker::requests::HANDLERS,
    ossa_web::navigate::requests::HANDLERS,
    ossa_web::run::requests::HANDLERS,
    ossa_web::export::HANDLERS,
    ossa_web::log::HANDLERS,
    ossa_web::lesson::HANDLERS,
    ossa_web::present::HANDLERS,
];

fn main() {
    worker::serve(HANDLERS);
}
