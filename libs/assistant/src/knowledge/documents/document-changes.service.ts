import { Injectable } from '@nestjs/common';
import { HostTransactions } from '../../platform/index.js';
import { Embedder } from '../embeddings/embedder.service.js';
import {
  type Address,
  type Commit,
  DocumentsRepository,
  type NewDocument,
} from '../store/documents.repository.js';
import { placesOfWords } from '../words.js';
import { IndexKeeper } from './index-keeper.service.js';
import { splitIntoPassages } from './passages.js';

/** Stores a change of a document, and sets off the work that follows from it. */
@Injectable()
export class DocumentChanges {
  constructor(
    private readonly documents: DocumentsRepository,
    private readonly transactions: HostTransactions,
    private readonly keeper: IndexKeeper,
    private readonly embedder: Embedder,
  ) {}

  async put(described: NewDocument, text: string, commit: Commit): Promise<void> {
    const transactionId = await this.idOf(commit);
    const passages = splitIntoPassages(text);
    const words = await placesOfWords(described.title, passages);
    if (!(await this.documents.put(described, { passages, words }, commit))) return;
    this.embedder.wake(transactionId);
    const { collection, tenantId } = described;
    await this.keeper.noteChange(
      { collection, tenantId },
      Object.keys(words).length,
      transactionId,
    );
  }

  /** False if there was no such document. */
  async remove(address: Address, commit: Commit): Promise<boolean> {
    const transactionId = await this.idOf(commit);
    if (!(await this.documents.remove(address, commit))) return false;
    await this.keeper.noteChange(address, 0, transactionId);
    return true;
  }

  /** It also refuses a `tx` that is no open transaction on this database. */
  private async idOf({ tx }: Commit): Promise<string | undefined> {
    return tx === undefined ? undefined : this.transactions.join(tx, []);
  }
}
