import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What an actor has used, or has set aside, on one UTC day. */
@Entity('daily_budgets')
export class DailyBudgetEntity {
  @PrimaryColumn('date') day!: string;
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') actorId!: string;
  @Column('integer') runs!: number;
  @Column('integer') consultations!: number;
  @Column('integer') toolCalls!: number;
  @Column('integer') modelCalls!: number;
  @Column('bigint') tokens!: string;
  @Column('numeric') cost!: string;
}
