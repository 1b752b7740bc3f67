import { adoptStyles } from './shadow-styles';

/** A custom element that renders into its shadow root whenever its place or an attribute changes. */
export abstract class RenderingElement extends HTMLElement {
  protected readonly shadow = this.attachShadow({ mode: 'open' });

  connectedCallback(): void {
    adoptStyles(this.shadow);
    this.updateSoon();
  }

  disconnectedCallback(): void {
    this.updateSoon();
  }

  attributeChangedCallback(): void {
    this.updateSoon();
  }

  /** A move is a removal and an insertion, and must not close a form that is half filled in. */
  protected updateSoon(): void {
    queueMicrotask(() => this.update());
  }

  protected abstract update(): void;
}
