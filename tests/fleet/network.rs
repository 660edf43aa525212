//! A stretch of network on loopback that a test can cut.

use std::net::Ipv4Addr;

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::watch;

#[derive(Clone, Copy, Default)]
struct State {
    is_cut: bool,
    /// Only connections that were made in this epoch carry anything.
    epoch: u32,
}

pub struct Network {
    runtime: Runtime,
    state: watch::Sender<State>,
}

impl Network {
    pub fn new() -> Self {
        Self { runtime: Runtime::new().expect("a runtime"), state: watch::Sender::default() }
    }

    /// An address that leads to the loopback port `target` across this network.
    pub fn route(&self, target: u16) -> String {
        let listener = self.runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let (listener, state) = (listener.expect("a free port"), self.state.subscribe());
        let address = listener.local_addr().expect("it is bound").to_string();
        self.runtime.spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(carry(near, target, state.clone()));
            }
        });
        address
    }

    /// Nothing arrives and nothing is refused. As with TCP, what was sent arrives once it is mended.
    pub fn cut(&self) {
        self.state.send_modify(|state| state.is_cut = true);
    }

    pub fn mend(&self) {
        self.state.send_modify(|state| state.is_cut = false);
    }

    /// As when a NAT restarts: open connections fall silent for good, and new ones work.
    pub fn forget_connections(&self) {
        self.state.send_modify(|state| state.epoch += 1);
    }
}

async fn carry(mut near: TcpStream, target: u16, mut state: watch::Receiver<State>) {
    let epoch = state.borrow().epoch;
    let is_open = |state: &State| !state.is_cut && state.epoch == epoch;
    let Ok(mut far) = TcpStream::connect((Ipv4Addr::LOCALHOST, target)).await else { return };
    near.set_nodelay(true).and(far.set_nodelay(true)).expect("the sockets are open");
    let mut copying = std::pin::pin!(copy_bidirectional(&mut near, &mut far));
    while state.wait_for(is_open).await.is_ok() {
        tokio::select! {
            biased;
            _ = state.changed() => {}
            _ = &mut copying => return,
        }
    }
}
