fn main() {
    yew::Renderer::<ossa_web::shell::App>::new().render();
}
