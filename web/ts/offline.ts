// The service worker. Every file but index.html is named by its content, so builds never mix: a tab
// goes on with the build it opened with, and the next visit gets the newest that can be had.

interface LastingEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

// TypeScript's own declarations for this scope cannot be loaded beside the DOM's.
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate", listener: (event: LastingEvent) => void): void;
  addEventListener(type: "fetch", listener: (event: { request: Request; respondWith(response: Promise<Response>): void }) => void): void;
};

/** How long a poor network may keep a visitor from the stored copy. */
const PATIENCE_MILLISECONDS = 2000;
const { scope } = self.registration;
/** Caches belong to the origin, which may hold other copies of the site. */
const PREFIX = `ossa-lab ${scope} `;
const cacheName = PREFIX + SITE_VERSION;

async function store(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll([new Request(scope, { cache: "no-cache" }), ...SITE_FILES]);
  await self.skipWaiting();
}

/** Keeps the build before this one too, for tabs that are still open. */
async function dropOldBuilds(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== cacheName);
  await Promise.all(older.slice(0, -1).map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function page(request: Request): Promise<Response> {
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS));
  const fresh = await Promise.race([fetch(scope, { cache: "no-cache" }).catch(() => undefined), late]);
  return fresh?.ok && !fresh.redirected ? fresh : ((await caches.match(scope, { cacheName })) ?? fetch(request));
}

self.addEventListener("install", (event) => event.waitUntil(store()));
self.addEventListener("activate", (event) => event.waitUntil(dropOldBuilds()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const isPage = [scope, `${scope}index.html`].includes(request.url.replace(/[?#].*/, ""));
  event.respondWith(isPage ? page(request) : caches.match(request).then((stored) => stored ?? fetch(request)));
});

// oxlint-disable-next-line require-module-specifiers -- As a module, this file may declare its own `self`.
export {};
