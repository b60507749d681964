using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

namespace Tiltyard
{
    /// <summary>Fills a description with its live numbers.</summary>
    public static class Description
    {
        // As in "Deal {damage} damage".
        static readonly Regex Placeholder = new Regex(@"\{([^{}\s]+)\}");

        /// <summary>Join the parts' Text, or style each.</summary>
        /// <param name="definition">As Api.Definitions gives it.</param>
        /// <param name="numbers">Those of one entity or intent. The others are the base ones.</param>
        /// <param name="upgrade">The card's level.</param>
        /// <param name="targetId">Whom it is aimed at.</param>
        public static IReadOnlyList<DescriptionPart> Parts(
            JsonValue definition, JsonValue numbers = null, int upgrade = 0, string targetId = null)
        {
            // A level with no description has that of the level below.
            var level = definition["upgrades"].Items.Take(upgrade).LastOrDefault(one => one["description"].Exists)
                ?? definition;
            var template = level["descriptionTemplate"].Text ?? level["description"].Text ?? "";
            var parts = new List<DescriptionPart>();
            var end = 0;
            foreach (Match found in Placeholder.Matches(template))
            {
                var name = found.Groups[1].Value;
                if (!level["baseNumbers"].Fields.TryGetValue(name, out var baseNumber)) continue;
                parts.Add(new DescriptionPart { Text = template.Substring(end, found.Index - end) });
                parts.Add(NumberPart(name, baseNumber, (numbers ?? JsonValue.Null)[name], targetId));
                end = found.Index + found.Length;
            }
            parts.Add(new DescriptionPart { Text = template.Substring(end) });
            return parts.FindAll(part => part.Text != "");
        }

        static DescriptionPart NumberPart(string name, JsonValue baseNumber, JsonValue live, string targetId)
        {
            if (!live.Exists) live = JsonValue.EmptyObject.With("value", baseNumber);
            var part = new DescriptionPart { Text = "X", Name = name, IsEstimate = live["isEstimate"].IsTrue };
            if (baseNumber.Exists) part.Base = baseNumber.Number;
            var exact = live["value"].Exists ? live["value"] : live["byTarget"][targetId];
            var values = exact.Exists ? new[] { exact } : live["byTarget"].Fields.Values.ToArray();
            if (values.Length == 0) return part;
            JsonValue least = values.Min(value => value.Number), most = values.Max(value => value.Number);
            part.Text = least == most ? $"{least}" : $"{least}\u2013{most}";
            part.Min = least.Number;
            part.Max = most.Number;
            part.IsChanged = baseNumber.Exists && (least != baseNumber || most != baseNumber);
            return part;
        }
    }

    /// <summary>Plain words have only Text.</summary>
    public sealed class DescriptionPart
    {
        /// <summary>A number is written as "7", as a range if targets differ, or as "X" if it is unknown.</summary>
        public string Text { get; internal set; }

        public string Name { get; internal set; }

        /// <summary>Null if it depends on the game.</summary>
        public double? Base { get; internal set; }

        /// <summary>The least for any target. Null if the number is unknown.</summary>
        public double? Min { get; internal set; }

        public double? Max { get; internal set; }

        /// <summary>It is known, and differs from its base.</summary>
        public bool IsChanged { get; internal set; }

        public bool IsEstimate { get; internal set; }
    }
}
