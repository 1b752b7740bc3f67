// The console looks for the token under this key, so signing in here signs in there too.
const TOKEN_KEY = 'nest-assistant.token';
const PERSON_KEY = 'demo.person';

export class SignedOutError extends Error {}

export function currentToken() {
  return localStorage.getItem(TOKEN_KEY) ?? undefined;
}

export function currentPersonId() {
  return currentToken() && localStorage.getItem(PERSON_KEY);
}

export async function signIn(user) {
  const { token } = await callApi('demo/login', { user });
  localStorage.setItem(TOKEN_KEY, token);
  localStorage.setItem(PERSON_KEY, user);
}

export function signOut() {
  localStorage.removeItem(TOKEN_KEY);
  localStorage.removeItem(PERSON_KEY);
  // The chat keeps its place and unsent messages there, and they are not the next person's.
  sessionStorage.clear();
}

export async function callApi(path, body) {
  const token = currentToken();
  const response = await fetch(`/api/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      ...(body && { 'Content-Type': 'application/json' }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: body && JSON.stringify(body),
  }).catch((cause) => {
    throw new Error('The demo cannot be reached. Is it still running?', { cause });
  });
  if (response.status === 401) throw new SignedOutError('That person could not be signed in.');
  if (!response.ok) {
    const { message } = await response.json().catch(() => ({}));
    throw new Error(message ?? `The demo answered with status ${response.status}.`);
  }
  return response.status === 202 ? undefined : response.json();
}
