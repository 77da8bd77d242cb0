//! Work on other threads, and the news that it sends back to the window's.

use std::sync::Arc;

use winit::event_loop::EventLoopProxy;

/// Delivers news of type `T`, and wakes the window to hear it.
pub struct Post<T>(Arc<dyn Fn(T) + Send + Sync>);

impl<T: 'static> Post<T> {
    /// `wrap` makes the event loop's message of the news.
    pub fn new<Message: Send>(proxy: &EventLoopProxy<Message>, wrap: fn(T) -> Message) -> Self {
        let proxy = proxy.clone();
        // Once the window has closed, nobody wants the news.
        Self(Arc::new(move |news| drop(proxy.send_event(wrap(news)))))
    }

    pub fn send(&self, news: T) {
        (self.0)(news);
    }

    /// Runs `work` on another thread.
    pub fn spawn(&self, work: impl FnOnce(&Self) + Send + 'static) {
        let post = self.clone();
        std::thread::spawn(move || work(&post));
    }
}

impl<T> Clone for Post<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
