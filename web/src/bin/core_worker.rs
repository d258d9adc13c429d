//! Answers what the first visit needs, and no more: its size is most of that visit's.

fn main() {
    ossa_web::worker::serve(&[
        ossa_web::worker::requests::HANDLERS,
        ossa_web::navigate::requests::HANDLERS,
    ]);
}
