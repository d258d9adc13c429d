fn main() {
    ossa_web::worker::serve();
}
