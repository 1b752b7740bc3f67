import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';

interface Props {
  label: string;
  valueLabel: string;
  points: { name: string; value: number }[];
  format: (value: number) => string;
  /** The top of the scale, if it has a natural one. */
  most?: number;
  isWhole?: boolean;
}

export function Bars({ label, valueLabel, points, format, most, isWhole = false }: Props) {
  const axis = { tickLine: false, axisLine: false, tick: { fill: 'var(--text-muted)' } };
  return (
    <BarChart
      className="admin-chart"
      responsive
      width="100%"
      height={220}
      title={label}
      data={points}
      margin={{ top: 12, right: 8 }}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis {...axis} dataKey="name" minTickGap={24} />
      <YAxis
        {...axis}
        width={48}
        allowDecimals={!isWhole}
        domain={[0, most ?? 'auto']}
        tickFormatter={format}
      />
      <Tooltip
        cursor={{ fill: 'var(--hover)' }}
        isAnimationActive={false}
        content={({ payload: [point], label: name }) =>
          point && (
            <p className="admin-tip">
              {name} · {valueLabel}: <b>{format(Number(point.value))}</b>
            </p>
          )
        }
      />
      <Bar
        dataKey="value"
        fill="var(--accent)"
        radius={[3, 3, 0, 0]}
        maxBarSize={48}
        isAnimationActive={false}
      />
    </BarChart>
  );
}
